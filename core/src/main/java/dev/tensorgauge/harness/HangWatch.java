package dev.tensorgauge.harness;

import dev.tensorgauge.internal.Threads;
import dev.tensorgauge.internal.Units;
import dev.tensorgauge.profile.NanoClock;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;

/**
 * Ends a pass whose call does not return.
 *
 * <p>Calls stay on the user's thread unless a timeout was given, since a model may be tied to the thread that made it;
 * a hung call can then only be interrupted. With a timeout they run on a thread of their own, which is left behind if
 * it ignores the interrupt.
 */
final class HangWatch {
    static final Duration USUAL_PATIENCE = Duration.ofMinutes(10);

    private static final long GRACE_NANOS = 1_000_000_000L;
    private static final Set<Thread> ABANDONED = ConcurrentHashMap.newKeySet();

    private final Caller<?>[] callers;
    private final long patienceNanos;
    private volatile boolean ended;
    private boolean hung;

    private HangWatch(List<Caller<?>> callers, long patienceNanos) {
        this.callers = callers.toArray(Caller<?>[]::new);
        this.patienceNanos = patienceNanos;
    }

    static <T> T guard(List<Caller<?>> callers, Job job, NanoClock clock, Callable<T> pass) throws Exception {
        if (!clock.equals(NanoClock.SYSTEM)) {
            return pass.call();
        }
        return job.givenTimeoutNanos() == null
                ? new HangWatch(callers, USUAL_PATIENCE.toNanos()).onThisThread(pass)
                : new HangWatch(callers, job.givenTimeoutNanos()).onAnotherThread(pass);
    }

    static void leaveBehind(Thread thread) {
        ABANDONED.add(thread);
    }

    static List<String> warnings() {
        ABANDONED.removeIf(thread -> !thread.isAlive());
        return ABANDONED.isEmpty()
                ? List.of()
                : List.of("an earlier call hung and is still running in this JVM, which may slow this row; use forks");
    }

    private <T> T onThisThread(Callable<T> pass) throws Exception {
        Thread calling = Thread.currentThread();
        Thread watcher = Threads.daemon("tensorgauge-watch", () -> watch(calling));
        try {
            return pass.call();
        } catch (Exception exception) {
            throw end() ? new TimeoutException(complaint()) : exception;
        } finally {
            if (end()) {
                Thread.interrupted();
            }
            LockSupport.unpark(watcher);
        }
    }

    private <T> T onAnotherThread(Callable<T> pass) throws Exception {
        Thread watcher = Thread.currentThread();
        FutureTask<T> task = new FutureTask<>(pass);
        Thread calling = Threads.daemon("tensorgauge-caller", () -> {
            task.run();
            end();
            LockSupport.unpark(watcher);
        });
        watch(calling);
        if (!task.isDone()) {
            boolean interrupted = Thread.interrupted();
            calling.interrupt();
            TimeUnit.NANOSECONDS.timedJoin(calling, interrupted ? patienceNanos : GRACE_NANOS);
            if (calling.isAlive()) {
                leaveBehind(calling);
                throw new TimeoutException(complaint());
            }
            if (interrupted) {
                throw new InterruptedException();
            }
        }
        if (end()) {
            throw new TimeoutException(complaint());
        }
        try {
            return task.get();
        } catch (ExecutionException e) {
            if (e.getCause() instanceof Error error) {
                throw error;
            }
            throw e.getCause() instanceof Exception cause ? cause : e;
        }
    }

    /** Returns when the pass ends or a call hangs. It allocates nothing, which would count against the model. */
    private void watch(Thread calling) {
        long mark = 0;
        long since = System.nanoTime();
        while (!ended && !Thread.currentThread().isInterrupted()) {
            LockSupport.parkNanos(Math.min(GRACE_NANOS, patienceNanos / 4));
            long now = System.nanoTime();
            long edges = 0;
            for (Caller<?> caller : callers) {
                edges += caller.edges();
            }
            if (edges != mark || edges % 2 == 0) {
                mark = edges;
                since = now;
            } else if (now - since > patienceNanos) {
                interrupt(calling);
                return;
            }
        }
    }

    private synchronized void interrupt(Thread calling) {
        if (!ended) {
            hung = true;
            calling.interrupt();
        }
    }

    /** Returns whether a call hung. */
    private synchronized boolean end() {
        ended = true;
        return hung;
    }

    private String complaint() {
        return "a call did not return within " + Units.millis(patienceNanos / 1e6)
                + "; raise the timeout if calls take that long";
    }
}
