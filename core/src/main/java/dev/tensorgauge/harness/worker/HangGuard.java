package dev.tensorgauge.harness.worker;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tensorgauge.harness.measure.CallerThread;
import dev.tensorgauge.harness.measure.Context;
import dev.tensorgauge.harness.measure.Pulse;
import dev.tensorgauge.harness.plan.Failure;
import dev.tensorgauge.internal.Jvm;
import dev.tensorgauge.internal.Threads;
import dev.tensorgauge.internal.Units;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Ends any command of a worker that hangs.
 *
 * <p>Commands stay on the user's thread unless a timeout was given, since a model may be tied to the thread that made
 * it; a hang can then only be interrupted. With a timeout they all run on one thread of their own, which is left behind
 * if it ignores the interrupt.
 *
 * <p>A timed call hangs when it outlasts the timeout. A load, a breakdown or an accuracy pass may rightly take far longer
 * than a call, so those hang only when the whole process has stood idle for that long, or after ten minutes.
 */
final class HangGuard {
    /** How long a step may outlast the time budget, and how long a thread has to heed an interrupt. */
    static final long GRACE_NANOS = 1_000_000_000L;

    private static final long USUAL_PATIENCE_NANOS = 600 * GRACE_NANOS;
    private static final long LEAST_IDLE_NANOS = 5 * GRACE_NANOS;
    private static final long IDLE_BESIDE_ANOTHER_NANOS = 30 * GRACE_NANOS;
    private static final long MOST_TICK_NANOS = GRACE_NANOS / 4;

    // The process's CPU time moves in steps of 10 ms, and an idle JVM takes one now and then.
    private static final long WORK_NANOS = 30_000_000L;

    /** One command under watch. */
    private static final class Watch {
        final long idlePatience;
        final CompletableFuture<Boolean> ended = new CompletableFuture<>();

        @Nullable
        Thread thread;

        @Nullable
        Exception verdict;

        long interruptedAt;

        Watch(long idlePatience) {
            this.idlePatience = idlePatience;
        }
    }

    private final Context context;
    private final long patience;
    private final @Nullable CallerThread ownThread;
    private final @Nullable Thread watcher;
    private @Nullable Watch current;
    private volatile boolean gaveUp;
    private volatile boolean closed;

    HangGuard(Context context) {
        this.context = context;
        Long timeout = context.job().givenTimeoutNanos();
        patience = requireNonNullElse(timeout, USUAL_PATIENCE_NANOS);
        boolean real = context.hooks().isRealTime();
        ownThread = real && timeout != null ? new CallerThread() : null;
        watcher = real ? Threads.daemon("tensorgauge-watch", this::watch) : null;
    }

    <T> T run(Callable<T> command, boolean besideAnother) throws Exception {
        long idle = Math.max(patience, LEAST_IDLE_NANOS);
        Watch watch = new Watch(besideAnother ? Math.min(idle, IDLE_BESIDE_ANOTHER_NANOS) : idle);
        if (ownThread == null) {
            return watched(watch, command);
        }
        Future<T> reply = ownThread.submit(() -> watched(watch, command));
        try {
            watch.ended.get();
        } catch (InterruptedException e) {
            interrupt(watch, e);
            watch.ended.join();
            throw e;
        }
        if (gaveUp) {
            throw requireNonNull(verdictOf(watch));
        }
        return CallerThread.resultOf(reply);
    }

    private <T> T watched(Watch watch, Callable<T> command) throws Exception {
        begin(watch);
        T reply;
        try {
            reply = command.call();
        } catch (Exception | Error thrown) {
            Exception verdict = end(watch);
            if (verdict != null) {
                throw verdict;
            }
            throw thrown;
        }
        // What the time budget could not stop, and has now ended by itself, is as good as ever.
        if (end(watch) instanceof TimeoutException late) {
            throw late;
        }
        return reply;
    }

    private synchronized void begin(Watch watch) {
        context.pulse().beat();
        watch.thread = Thread.currentThread();
        current = watch;
        if (watch.verdict != null) {
            watch.thread.interrupt();
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    private synchronized @Nullable Exception end(Watch watch) {
        current = null;
        watch.thread = null;
        if (watch.verdict != null) {
            Thread.interrupted();
        }
        watch.ended.complete(true);
        return watch.verdict;
    }

    private synchronized @Nullable Exception verdictOf(Watch watch) {
        return watch.verdict;
    }

    private synchronized void interrupt(Watch watch, Exception verdict) {
        if (watch.verdict == null) {
            watch.verdict = verdict;
            watch.interruptedAt = System.nanoTime();
            Optional.ofNullable(watch.thread).ifPresent(Thread::interrupt);
        }
    }

    /** While all is well it allocates nothing, which would count against the model. */
    private void watch() {
        long reading = -1;
        long beatAt = 0;
        long workedAt = 0;
        long cpuNanos = Jvm.processCpuNanos();
        long cpuReadAt = System.nanoTime();
        while (!closed) {
            LockSupport.parkNanos(Math.min(MOST_TICK_NANOS, patience / 4));
            long now = System.nanoTime();
            if (now - cpuReadAt >= GRACE_NANOS) {
                long cpuNow = Jvm.processCpuNanos();
                workedAt = cpuNow == Jvm.ABSENT || cpuNow - cpuNanos >= WORK_NANOS ? now : workedAt;
                cpuNanos = cpuNow;
                cpuReadAt = now;
            }
            if (context.pulse().read() != reading) {
                reading = context.pulse().read();
                beatAt = now;
                workedAt = now;
            }
            judge(reading, now - beatAt, now - workedAt);
        }
    }

    private synchronized void judge(long reading, long silentNanos, long idleNanos) {
        Watch watch = current;
        if (watch == null || (watch.verdict == null && context.pulse().read() != reading)) {
            return;
        }
        if (watch.verdict != null) {
            if (ownThread != null && System.nanoTime() - watch.interruptedAt > GRACE_NANOS) {
                gaveUp = true;
                watch.ended.complete(true);
            }
        } else if (Pulse.isInACall(reading) && silentNanos > patience) {
            interrupt(watch, late("a call did not return within ", patience, "calls take"));
        } else if (!Pulse.isInACall(reading) && idleNanos > watch.idlePatience) {
            interrupt(watch, late("it hung, with the process idle, for ", watch.idlePatience, "it has to wait"));
        } else if (silentNanos > Math.max(patience, USUAL_PATIENCE_NANOS)) {
            interrupt(watch, late("it did not end within ", silentNanos, "it takes"));
        } else if (Math.min(silentNanos, -context.deadline().nanosLeft()) > GRACE_NANOS) {
            interrupt(watch, Failure.outOfTime());
        }
    }

    private static TimeoutException late(String what, long nanos, String condition) {
        return new TimeoutException(
                what + Units.millis(nanos / 1e6) + "; raise the timeout if " + condition + " that long");
    }

    boolean hasGivenUp() {
        return gaveUp;
    }

    /** A thread that was left behind does {@code cleanUp} if its call ever returns. */
    @SuppressWarnings("FutureReturnValueIgnored")
    void close(Callable<?> cleanUp) {
        closed = true;
        Optional.ofNullable(watcher).ifPresent(LockSupport::unpark);
        if (ownThread != null) {
            if (gaveUp) {
                ownThread.submit(cleanUp);
            }
            ownThread.end();
        }
    }
}
