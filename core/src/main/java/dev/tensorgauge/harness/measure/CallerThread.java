package dev.tensorgauge.harness.measure;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A thread that stays with its work from first to last, since a model may keep state for the thread that calls it. */
public final class CallerThread {
    private static final long GRACE_MILLIS = 200;
    private static final Set<Thread> LEFT_BEHIND = ConcurrentHashMap.newKeySet();

    private final ExecutorService executor = Executors.newSingleThreadExecutor(this::create);
    private volatile @Nullable Thread thread;

    private Thread create(Runnable body) {
        Thread created = new Thread(body, "tensorgauge-caller");
        created.setDaemon(true);
        thread = created;
        return created;
    }

    static List<String> warnings() {
        LEFT_BEHIND.removeIf(thread -> !thread.isAlive());
        return LEFT_BEHIND.isEmpty()
                ? List.of()
                : List.of("an earlier call hung and is still running in this JVM, which may slow this row; use forks");
    }

    public <T> Future<T> submit(Callable<T> work) {
        return executor.submit(work);
    }

    /** Waits for the work, and throws what it threw. An interrupt is passed on to it. */
    <T> T call(Callable<T> work) throws Exception {
        Future<T> future = submit(work);
        try {
            return resultOf(future);
        } finally {
            future.cancel(true);
        }
    }

    public static <T> T resultOf(Future<T> future) throws Exception {
        try {
            return future.get();
        } catch (ExecutionException e) {
            if (e.getCause() instanceof Error error) {
                throw error;
            }
            throw e.getCause() instanceof Exception cause ? cause : e;
        }
    }

    void interrupt() {
        Optional.ofNullable(thread).ifPresent(Thread::interrupt);
    }

    void endAfterItsWork() {
        executor.shutdown();
    }

    boolean isEnding() {
        return executor.isShutdown();
    }

    /** Lets it end after the work that it has. Returns false if it is stuck, and so may still be using the model. */
    public boolean end() {
        executor.shutdown();
        boolean interrupted = Thread.interrupted();
        try {
            if (executor.awaitTermination(GRACE_MILLIS, TimeUnit.MILLISECONDS)) {
                return true;
            }
        } catch (InterruptedException e) {
            interrupted = true;
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
        Optional.ofNullable(thread).ifPresent(LEFT_BEHIND::add);
        return false;
    }
}
