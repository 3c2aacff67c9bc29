package dev.tensorgauge.harness;

import dev.tensorgauge.internal.Jvm;
import dev.tensorgauge.profile.NanoClock;
import dev.tensorgauge.run.StoppingRule;
import dev.tensorgauge.stats.Statistics;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Calls back to back, in windows, until a rule says stop. Between windows it may allocate; inside one it doesn't. */
final class TimedPass implements StoppingRule.Pass {
    private static final long WINDOW_NANOS = 200_000_000L;
    private static final int WINDOWS_KEPT = 32;

    private final List<Caller<?>> callers;
    private final NanoClock clock;
    private final SampleLog log = new SampleLog();
    private final List<StoppingRule.Window> windows = new ArrayList<>();
    private final double[] recent = new double[512];
    private final Disturbances disturbances;
    private long elapsedNanos;

    private @Nullable Long allocatedBytes = 0L;
    private @Nullable String warning;
    private boolean throttled;
    private boolean outOfTime;
    private boolean toleratesErrors;

    /** Several callers take turns, which warms each one's buffers. */
    TimedPass(List<Caller<?>> callers, NanoClock clock) {
        this.callers = callers;
        this.clock = clock;
        disturbances = new Disturbances(clock.nanoTime());
    }

    TimedPass run(StoppingRule rule, Deadline deadline, PassProgress progress) throws Exception {
        StoppingRule.Decision decision = rule.decide(this);
        while (decision.calls() > 0) {
            if (deadline.hasPassed()) {
                outOfTime = true;
                break;
            }
            if (Thread.interrupted()) {
                throw new InterruptedException();
            }
            window(decision.calls());
            decision = rule.decide(this);
            progress.report(decision.timeLeft().toNanos());
        }
        warning = decision.warning();
        return this;
    }

    private void window(long mostCalls) throws Exception {
        long compileBefore = Jvm.compileMillis();
        long begin = clock.nanoTime();
        disturbances.look(begin);
        long allocatedBefore = Jvm.allocatedBytes();
        long calls = 0;
        long end;
        do {
            Caller<?> caller = callers.get((int) (log.count() % callers.size()));
            end = call(caller);
            long duration = Math.max(0, end - caller.start());

            disturbances.look(end);
            log.record(caller.start(), duration, disturbances.since(caller.start()));
            recent[(int) (calls++ % recent.length)] = (double) duration;
        } while (calls < mostCalls && end - begin < WINDOW_NANOS);
        Long allocated = Jvm.rise(allocatedBefore, Jvm.allocatedBytes());

        allocatedBytes = allocated == null || allocatedBytes == null ? null : allocatedBytes + allocated;
        elapsedNanos += end - begin;
        if (disturbances.throttled()) {
            throttled = true;
            log.blameSince(begin, Disturbances.THROTTLING);
        }
        if (windows.size() == WINDOWS_KEPT) {
            windows.remove(0);
        }
        double median = Statistics.median(Arrays.copyOf(recent, (int) Math.min(calls, recent.length)));
        windows.add(new StoppingRule.Window(
                calls, end - begin, median, Jvm.rise(compileBefore, Jvm.compileMillis()), allocated));
    }

    /** Returns when the call ended. */
    private long call(Caller<?> caller) throws Exception {
        try {
            caller.call();
            return caller.end();
        } catch (Exception exception) {
            if (!toleratesErrors || exception instanceof InterruptedException) {
                throw exception;
            }
            return clock.nanoTime();
        }
    }

    /** For the warm-up of a run under load, where errors are something to count and not the end of the row. */
    TimedPass toleratingErrors(boolean tolerates) {
        toleratesErrors = tolerates;
        return this;
    }

    @Override
    public long calls() {
        return log.count();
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

    Measurement measurement() {
        return new Measurement(
                log, allocatedBytes, throttled, outOfTime, warning == null ? List.of() : List.of(warning), null);
    }
}
