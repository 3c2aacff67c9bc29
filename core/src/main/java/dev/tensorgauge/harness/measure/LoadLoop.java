package dev.tensorgauge.harness.measure;

import static java.util.Objects.requireNonNullElse;

import dev.tensorgauge.harness.plan.Deadline;
import dev.tensorgauge.harness.plan.Pacing;
import dev.tensorgauge.harness.plan.Row;
import dev.tensorgauge.harness.plan.Traffic;
import dev.tensorgauge.internal.Jvm;
import dev.tensorgauge.profile.NanoClock;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Measures with all of a row's callers at once: each back to back, or together serving an open loop's arrivals. The
 * thread that runs it only watches. An open loop is one turn, since a queue that was emptied between turns would hide
 * how long it grows.
 */
final class LoadLoop implements Loop {
    private static final long WATCH_NANOS = 200_000_000L;

    // As a turn ends, some callers stand idle while the last calls finish. In turns this long that costs 2% of the
    // rate.
    private static final int LEAST_CALLS_IN_TURN = 25;
    private static final long LEAST_TURN_NANOS = 500_000_000L;

    private final Callers callers;
    private final Traffic traffic;
    private final int group;
    private final Pacing pacing;
    private final Context context;
    private final NanoClock clock;
    private final long timeoutNanos;
    private final RequestLog requests;
    private final AtomicLong calls = new AtomicLong();
    private final AtomicLong waitingNanos = new AtomicLong();
    private @Nullable Arrivals arrivals;
    private boolean outOfTime;
    private boolean stuck;
    private volatile boolean stopped;
    private volatile boolean complete;

    LoadLoop(Callers callers, Traffic traffic, int batchSize, Pacing pacing, Context context) {
        this.callers = callers;
        this.traffic = traffic;
        this.pacing = pacing;
        this.context = context;
        group = traffic.batched() ? batchSize : 1;
        clock = context.clock();
        timeoutNanos = context.job().timeoutNanos();
        requests = new RequestLog(timeoutNanos, clock.nanoTime());
    }

    /** When a turn began, how long the turns before it took, and the count of calls at which it ends. */
    private record Start(long begin, long earlierNanos, long lastCall) {}

    @Override
    public Turn.Times take(Turn turn, LongConsumer nanosLeft) throws InterruptedException {
        // The clock starts once all threads are ready, so that waking them delays no request.
        CompletableFuture<Start> signal = new CompletableFuture<>();
        CountDownLatch ready = new CountDownLatch(callers.all.size());
        CountDownLatch ended = new CountDownLatch(callers.all.size());
        List<Lane> lanes = IntStream.range(0, callers.all.size())
                .mapToObj(i -> new Lane(callers.all.get(i), callers.threads.get(i)))
                .toList();
        long callsBefore = calls();
        long completedBefore = requests.completed();
        long earlierNanos = requests.elapsedNanos();
        stopped = false;
        try {
            lanes.forEach(lane -> lane.start(ready, signal, ended));
            ready.await();
            long begin = clock.nanoTime();
            requests.beginTurn(begin);
            if (traffic.rate() != null) {
                arrivals = new Arrivals(traffic, group, pacing, context.job().arrivalSeed(), begin);
            }
            long allocatedBefore = Jvm.allocatedBytes();
            long watcherBefore = Jvm.allocatedBytesOnThisThread();
            long eachCaller = (Math.min(turn.calls(), Long.MAX_VALUE / 4) + lanes.size() - 1) / lanes.size();
            Start start = new Start(begin, earlierNanos, callsBefore + eachCaller * lanes.size());
            signal.complete(start);
            watch(lanes, ended, start, nanosLeft);
            drain();
            Long all = Jvm.rise(allocatedBefore, Jvm.allocatedBytes());
            Long watcher = Jvm.rise(watcherBefore, Jvm.allocatedBytesOnThisThread());
            tally().allocated(all == null || watcher == null ? null : Math.max(0, all - watcher));
        } finally {
            stopped = true;
            signal.cancel(false);
            if (ended.getCount() > 0) {
                stuck = true;
                requests.endTurn(false);
                callers.threads.forEach(CallerThread::interrupt);
            }
        }
        double median = requests.medianNanosSince(completedBefore);
        boolean unfinished = arrivals == null
                && !complete
                && !tally().isCapped()
                && pacing.loadGoesOn(calls(), requests.elapsedNanos());
        outOfTime |= unfinished && context.deadline().hasPassed();
        return new Turn.Times(
                median,
                (double) (requests.elapsedNanos() - earlierNanos) / Math.max(1, calls() - callsBefore),
                leastTurnNanos(median),
                unfinished && !outOfTime && !stuck,
                false);
    }

    static long leastTurnNanos(double callNanos) {
        return Math.max(LEAST_TURN_NANOS, (long) (LEAST_CALLS_IN_TURN * callNanos));
    }

    /** Returns when every caller has ended, or has ignored an interrupt for so long that it must be left behind. */
    private void watch(List<Lane> lanes, CountDownLatch ended, Start start, LongConsumer nanosLeft)
            throws InterruptedException {
        long windowStart = start.begin();
        while (!ended.await(WATCH_NANOS, TimeUnit.NANOSECONDS)) {
            long now = clock.nanoTime();
            lanes.forEach(lane -> lane.interruptIfLate(now));
            requests.checkThrottling(windowStart);
            windowStart = now;
            if (lanes.stream().filter(lane -> lane.isStuck(now)).count() >= ended.getCount()) {
                return;
            }
            if (context.deadline().hasPassed()) {
                // With no more beats from here, the worker's guard ends a call that outlasts the time budget.
                outOfTime = true;
                stopped = true;
                lanes.forEach(Lane::interruptIfWaiting);
            } else {
                context.pulse().beat();
            }
            nanosLeft.accept(nanosLeft(start.earlierNanos() + now - start.begin()));
        }
        requests.checkThrottling(windowStart);
    }

    /** Waits, in real time, for the asynchronous calls that are under way. */
    private void drain() throws InterruptedException {
        if (arrivals != null && !outOfTime && !tally().isCapped()) {
            requests.timedOutUnserved(arrivals.abandon());
        }
        boolean overlaps = arrivals != null && callers.first().workload().isAsynchronous();
        Deadline patience = new Deadline(NanoClock.SYSTEM, overlaps ? timeoutNanos : 0);
        while (!outOfTime && !patience.hasPassed() && !requests.awaitAll(Math.min(WATCH_NANOS, timeoutNanos))) {
            context.pulse().beat();
            outOfTime = context.deadline().hasPassed();
        }
        requests.endTurn(!outOfTime);
    }

    private long nanosLeft(long elapsed) {
        Integer iterations = pacing.iterations();
        long made = Math.max(1, calls());
        return Math.max(0, iterations == null ? pacing.capNanos() - elapsed : elapsed / made * (iterations - made));
    }

    @Override
    public long calls() {
        return calls.get();
    }

    @Override
    public long nanosWaitingToRun() {
        return waitingNanos.get();
    }

    /** Whether a caller's thread never came back from a call. */
    boolean isStuck() {
        return stuck;
    }

    @Override
    public Tally tally() {
        return requests.tally;
    }

    @Override
    public void report(Row row) {
        boolean asynchronous = callers.first().workload().isAsynchronous();
        requests.report(
                row,
                traffic,
                arrivals,
                asynchronous,
                outOfTime || (stuck && context.deadline().hasPassed()));
    }

    /** One caller on its thread, for one turn. */
    private final class Lane {
        private final Caller<?> caller;
        private final CallerThread thread;
        private final long[] moments = new long[group];
        private volatile boolean waiting;
        private volatile boolean calling;
        private volatile long callStart;

        Lane(Caller<?> caller, CallerThread thread) {
            this.caller = caller;
            this.thread = thread;
        }

        @SuppressWarnings("FutureReturnValueIgnored") // The latch tells its end, and the log all that its calls threw.
        void start(CountDownLatch ready, CompletableFuture<Start> signal, CountDownLatch ended) {
            thread.submit(() -> {
                long waitedBefore = MachineWatch.waitedSoFar(context);
                try {
                    ready.countDown();
                    Start start = signal.get();
                    while (!stopped
                            && !tally().isCapped()
                            && (arrivals == null ? closedStep(start) : openStep(arrivals))) {
                        // An interrupt that was meant for a late call must not end the next.
                        Thread.interrupted();
                    }
                    return true;
                } finally {
                    waitingNanos.addAndGet((MachineWatch.waitedSoFar(context) - waitedBefore) / callers.all.size());
                    ended.countDown();
                }
            });
            if (traffic.rate() != null && caller.workload().isAsynchronous()) {
                // Once it has handed its last request over, the answers come on the model's own threads.
                thread.endAfterItsWork();
            }
        }

        private boolean closedStep(Start start) {
            long elapsed = start.earlierNanos() + clock.nanoTime() - start.begin();
            long made;
            do {
                made = calls.get();
                if (!pacing.loadGoesOn(made, elapsed)) {
                    // The log's time ends with the last call, and so may stay just short of the cap for good.
                    complete = true;
                    return false;
                }
                if (made >= start.lastCall()) {
                    return false;
                }
            } while (!calls.compareAndSet(made, made + 1));
            requests.open(group, Integer.MAX_VALUE);
            Arrays.fill(moments, clock.nanoTime());
            call();
            return true;
        }

        private boolean openStep(Arrivals schedule) throws InterruptedException {
            long now = clock.nanoTime();
            schedule.shedIfHopeless(now);
            if (!schedule.take(now, moments)) {
                return false;
            }
            long ready = moments[group - 1];
            if (ready - now > 0) {
                waiting = true;
                clock.waitUntil(ready);
                waiting = false;
                requests.idleUntil(ready);
            }
            boolean overlaps = caller.workload().isAsynchronous();
            if (!requests.open(group, overlaps ? traffic.queueCapacity() : Integer.MAX_VALUE)) {
                return true;
            }
            if (now - ready > timeoutNanos) {
                requests.settle(moments, now, now, null);
                return true;
            }
            calls.incrementAndGet();
            if (overlaps) {
                launch(moments.clone());
            } else {
                call();
            }
            return true;
        }

        private void call() {
            callStart = clock.nanoTime();
            calling = true;
            try {
                caller.call();
                calling = false;
                if (traffic.rate() == null) {
                    Arrays.fill(moments, caller.start());
                } else {
                    requests.stayedBusy(clock.nanoTime() - caller.end());
                }
                if (requests.settle(moments, caller.start(), caller.end(), null)) {
                    caller.keepTokens(moments[0]);
                }
            } catch (Throwable failure) {
                calling = false;
                requests.settle(moments, callStart, clock.nanoTime(), failure);
            }
        }

        /** Handing a request over can block too, as when a client has run out of connections. */
        @SuppressWarnings("FutureReturnValueIgnored") // The log hears every outcome.
        private void launch(long[] own) {
            TokenTimes tokens = caller.newTokenTimes();
            long launched = clock.nanoTime();
            long due = own[group - 1];
            callStart = launched;
            calling = true;
            try {
                caller.launch(tokens).whenComplete((result, failure) -> {
                    long end = clock.nanoTime();
                    long sent = tokens.sentAt(launched);
                    // A late launch counts, as a queue would. The making of the request counts as lag alone.
                    Arrays.setAll(own, i -> own[i] + sent - launched);
                    Throwable outcome = failure instanceof CompletionException ? failure.getCause() : failure;
                    try {
                        caller.release(result);
                        tokens.requireAll();
                    } catch (Exception afterwards) {
                        outcome = requireNonNullElse(outcome, afterwards);
                    }
                    // The lock keeps the turn from ending between a request's count and its tokens'.
                    synchronized (requests) {
                        if (requests.settle(own, sent, end, outcome)) {
                            caller.keepTokens(tokens, own[0], sent, end);
                        }
                    }
                });
            } catch (Throwable failure) {
                requests.settle(own, launched, clock.nanoTime(), failure);
            }
            requests.launched(tokens.sentAt(launched) - due);
            calling = false;
        }

        void interruptIfLate(long now) {
            if (calling && now - callStart > timeoutNanos) {
                thread.interrupt();
            }
        }

        void interruptIfWaiting() {
            if (waiting) {
                thread.interrupt();
            }
        }

        boolean isStuck(long now) {
            return calling && (now - callStart) / 2 > timeoutNanos;
        }
    }
}
