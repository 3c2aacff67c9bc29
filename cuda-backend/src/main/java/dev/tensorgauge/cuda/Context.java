package dev.tensorgauge.cuda;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * A GPU's primary context, which the other libraries of the process share. Once retained it is never released: the
 * last release would destroy it, and whichever model loaded next would be charged for making it again.
 *
 * <p>The driver ties a context, and a capture, to an operating-system thread, and a virtual thread may wake on another
 * one. So every driver call goes through {@link #run}, which moves a virtual thread's work to a platform thread. It
 * also puts back whatever context the thread had before.
 */
final class Context {
    /** Held during a capture, and by whatever waits for a whole device, since that would void the capture. */
    static final Object CAPTURE_LOCK = new Object();

    private static final Executor PLATFORM_THREADS = new ThreadPoolExecutor(
            0,
            Integer.MAX_VALUE,
            1,
            TimeUnit.SECONDS,
            new SynchronousQueue<>(),
            Thread.ofPlatform().name("tensorgauge-cuda").daemon().factory());

    // The driver writes the popped context here, and nobody reads it.
    private static final long DISCARDED = Arena.global().allocate(JAVA_LONG).address();

    private final Gpu gpu;
    private final Runnable push;
    private final Runnable pop;

    Context(Gpu gpu) {
        this.gpu = gpu;
        long handle = retained(gpu);
        push = driver().prepare(NativeFunction.CONTEXT_PUSH, handle);
        pop = driver().prepare(NativeFunction.CONTEXT_POP, DISCARDED);
    }

    /** Another library may have reset the context, and then it must be retained afresh. */
    private static synchronized long retained(Gpu gpu) {
        if (gpu.primaryContext().get() == 0 || !gpu.isInUse()) {
            gpu.primaryContext().set(gpu.driver().resultFirst(NativeFunction.CONTEXT_RETAIN, gpu.handle()));
        }
        return gpu.primaryContext().get();
    }

    Gpu gpu() {
        return gpu;
    }

    NativeLibrary driver() {
        return gpu.driver();
    }

    /** Runs work with the context current. On a platform thread it allocates nothing. */
    void run(Runnable work) {
        if (Thread.currentThread().isVirtual()) {
            runOnPlatformThread(work);
            return;
        }
        push.run();
        try {
            work.run();
        } catch (RuntimeException | Error failure) {
            Holdings.undoAfter(failure, pop);
            throw failure;
        }
        pop.run();
    }

    /** For loading code or setting cuBLAS up, either of which may wait for the whole device. */
    <T> T getAlone(Supplier<T> work) {
        return get(() -> {
            synchronized (CAPTURE_LOCK) {
                return work.get();
            }
        });
    }

    <T> T get(Supplier<T> work) {
        List<T> result = new ArrayList<>(1);
        run(() -> result.add(work.get()));
        return result.getFirst();
    }

    /** Waits through an interrupt, since the caller may free what the work is using. */
    private void runOnPlatformThread(Runnable work) {
        try {
            CompletableFuture.runAsync(() -> run(work), PLATFORM_THREADS).join();
        } catch (CompletionException e) {
            if (e.getCause() instanceof Error error) {
                throw error;
            }
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }
}
