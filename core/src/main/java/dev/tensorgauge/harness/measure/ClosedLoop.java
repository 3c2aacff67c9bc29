package dev.tensorgauge.harness.measure;

import static java.util.Objects.requireNonNullElse;

import dev.tensorgauge.harness.plan.Row;
import dev.tensorgauge.internal.Jvm;
import dev.tensorgauge.model.CapReachedException;
import dev.tensorgauge.profile.NanoClock;
import dev.tensorgauge.report.Serving;
import dev.tensorgauge.run.StoppingRule;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * One call at a time, back to back, until a rule says stop: every warm-up, and every measurement that is not under load.
 * Calls run in windows. Between windows it may allocate, and inside one it doesn't.
 */
final class ClosedLoop implements Loop, StoppingRule.Pass {
    private static final long WINDOW_NANOS = 200_000_000L;
    private static final long SETTLING_NANOS = 10_000_000L;
    private static final int WINDOWS_KEPT = 32;
    private static final int MOST_TRIES = 10;

    private final Callers callers;
    private final StoppingRule rule;
    private final long capNanos;
    private final boolean isAWarmup;
    private final Context context;
    private final NanoClock clock;
    private final Tally tally;
    private final SampleLog log;
    private final List<StoppingRule.Window> windows = new ArrayList<>();
    private StoppingRule.@Nullable Decision latestDecision;
    private int nextCaller;
    private long lastEnd;
    private long elapsedNanos;
    private long slowestLeftOut;

    /** For the others' sake it goes on past its rule until {@code capNanos} have elapsed; with 0 it never does. */
    ClosedLoop(Callers callers, StoppingRule rule, long capNanos, boolean isAWarmup, Context context) {
        this.isAWarmup = isAWarmup;
        this.callers = callers;
        this.rule = rule;
        this.capNanos = capNanos;
        this.context = context;
        clock = context.clock();
        tally = new Tally(clock.nanoTime());
        log = tally.log;
    }

    /** Makes calls that are not measured, for a hundredth of a second. */
    void settle() throws Exception {
        // Another row's turn empties no cache of a server's, and its requests may cost money.
        if (callers.server != null) {
            return;
        }
        Caller<?> caller = callers.first();
        long begin = clock.nanoTime();
        do {
            context.pulse().callBegins();
            caller.repeat();
            context.pulse().beat();
            slowestLeftOut = Math.max(slowestLeftOut, caller.end() - caller.start());
        } while (caller.end() - begin < SETTLING_NANOS && caller.end() != begin);
    }

    @Override
    public Turn.Times take(Turn turn, LongConsumer nanosLeft) throws Exception {
        long callsBefore = calls();
        long loggedBefore = log.count();
        long nanosBefore = elapsedNanos;
        // What the container did in another row's turn is not this one's.
        tally.disturbances.throttled();
        long left = turn.calls();
        while (left > 0 && (wantsMore() || (turn.pastItsRule() && mayGoOn()))) {
            if (Thread.interrupted()) {
                throw new InterruptedException();
            }
            window(decision().calls() > 0 ? Math.min(left, decision().calls()) : left);
            left = turn.calls() - (calls() - callsBefore);
            latestDecision = log.count() == 0 && tally.failures() > 0 ? untilOneSucceeds() : rule.decide(this);
            nanosLeft.accept(decision().timeLeft().toNanos());
        }
        double nanosPerCall = (double) (elapsedNanos - nanosBefore) / Math.max(1, calls() - callsBefore);
        return new Turn.Times(log.medianNanosSince(loggedBefore), nanosPerCall, 0, wantsMore(), mayGoOn());
    }

    /** A rule can't judge durations that don't exist. */
    private StoppingRule.Decision untilOneSucceeds() {
        int tries =
                Math.min(MOST_TRIES, requireNonNullElse(context.job().pacing().iterations(), MOST_TRIES));
        return StoppingRule.exactly(tally.timeouts() > 0 ? 0 : tries).decide(this);
    }

    /** A user's rule may start a clock of its own when it is first asked, so that waits for the first turn. */
    private StoppingRule.Decision decision() {
        if (latestDecision == null) {
            latestDecision = rule.decide(this);
        }
        return latestDecision;
    }

    private boolean wantsMore() {
        return !tally.isCapped()
                && decision().calls() > 0
                && !context.deadline().hasPassed();
    }

    private boolean mayGoOn() {
        return !tally.isCapped()
                && (log.count() > 0 || tally.failures() == 0)
                && elapsedNanos < capNanos
                && !context.deadline().hasPassed();
    }

    private void window(long mostCalls) throws Exception {
        long callsBefore = calls();
        long loggedBefore = log.count();
        long compileBefore = Jvm.compileMillis();
        long begin = clock.nanoTime();
        tally.disturbances.look(begin);
        long allocatedBefore = Jvm.allocatedBytes();
        if (callers.threads.isEmpty()) {
            callUntil(callers.first(), mostCalls, begin + WINDOW_NANOS);
        } else {
            callOnEachThread(mostCalls, begin + WINDOW_NANOS);
        }
        Long allocated = Jvm.rise(allocatedBefore, Jvm.allocatedBytes());
        tally.allocated(allocated);
        elapsedNanos += lastEnd - begin;
        if (tally.disturbances.throttled()) {
            tally.throttledSince(begin);
        }
        if (windows.size() == WINDOWS_KEPT) {
            windows.remove(0);
        }
        windows.add(new StoppingRule.Window(
                calls() - callsBefore,
                lastEnd - begin,
                log.medianNanosSince(loggedBefore),
                Jvm.rise(compileBefore, Jvm.compileMillis()),
                allocated));
    }

    /** The warm-up of a row under load shares each window out, so that every caller warms its buffers and its thread. */
    private void callOnEachThread(long mostCalls, long end) throws Exception {
        int count = callers.all.size();
        long left = mostCalls;
        do {
            Caller<?> caller = callers.all.get(nextCaller);
            long calls = Math.min(left, Math.max(1, mostCalls / count));
            left -= callers.threads
                    .get(nextCaller)
                    .call(() -> callUntil(caller, calls, clock.nanoTime() + WINDOW_NANOS / count));
            nextCaller = (nextCaller + 1) % count;
        } while (left > 0 && lastEnd - end < 0 && !tally.isCapped());
    }

    /** Returns how many calls it made. */
    private long callUntil(Caller<?> caller, long mostCalls, long end) throws Exception {
        long calls = 0;
        do {
            boolean succeeded = call(caller);
            tally.disturbances.look(lastEnd);
            if (succeeded || (isAWarmup && !tally.isCapped())) {
                tally.completed(caller.start(), lastEnd);
            }
        } while (++calls < mostCalls && lastEnd - end < 0 && !tally.isCapped());
        return calls;
    }

    /** Under load, or from a server, an error is something to count, unless the server says that no request can succeed. */
    private boolean call(Caller<?> caller) throws Exception {
        context.pulse().callBegins();
        try {
            caller.call();
            caller.keepTokens(caller.start());
            lastEnd = caller.end();
            return true;
        } catch (CapReachedException reached) {
            tally.threw(reached);
        } catch (Exception exception) {
            boolean isFatal =
                    callers.server == null ? callers.threads.isEmpty() : exception instanceof IllegalArgumentException;
            if (isFatal || exception instanceof InterruptedException) {
                throw exception;
            }
            tally.threw(exception);
        } finally {
            context.pulse().beat();
        }
        lastEnd = clock.nanoTime();
        return false;
    }

    @Override
    public long nanosWaitingToRun() {
        return MachineWatch.waitedSoFar(context);
    }

    long slowestLeftOut() {
        return slowestLeftOut;
    }

    @Override
    public long calls() {
        return log.count() + (isAWarmup ? 0 : tally.failures());
    }

    @Override
    public Duration elapsed() {
        return Duration.ofNanos(elapsedNanos);
    }

    @Override
    public List<StoppingRule.Window> windows() {
        return List.copyOf(windows);
    }

    @Override
    public double[] durationsMs() {
        return log.durationsMs();
    }

    @Override
    public Tally tally() {
        return tally;
    }

    /** Says what stopped it before its rule was met, and returns whether anything did. */
    boolean warnOfItsEnd(Row row, boolean outOfTime) {
        tally.warnIfCutShort(row, outOfTime);
        String ofTheRule = tally.isCapped() ? null : decision().warning();
        Optional.ofNullable(ofTheRule).ifPresent(row.warnings::add);
        return tally.isCapped() || ofTheRule != null;
    }

    @Override
    public void report(Row row) {
        if (log.count() == 0 && (tally.isCapped() || tally.failures() > 0)) {
            throw tally.noneCompleted();
        }
        warnOfItsEnd(row, decision().calls() > 0 && context.deadline().hasPassed());
        if (tally.failures() > 0) {
            row.doubt("latency leaves out " + tally.failures() + " requests that failed" + tally.details());
        }
        if (callers.server != null || callers.tokens().isPresent()) {
            row.serving = new Serving(tally.failuresByCause(), null, null, null, null, null, null);
        }
    }
}
