package dev.tensorgauge.cuda;

import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * Records calls as a CUDA graph. Used with the context current.
 *
 * <p>The relaxed mode lets other libraries allocate and free meanwhile. One that waits for the whole device still voids
 * the capture, which is then begun again.
 */
final class Capture {
    private static final int MOST_ATTEMPTS = 10;

    private Capture() {}

    /** Returns the call that replays them, for as long as the plan is open. */
    static Runnable of(List<Runnable> calls, PlanResources resources) {
        NativeLibrary driver = resources.driver();
        long graph = recordPatiently(calls, driver, resources.stream());
        try {
            long executable = resources
                    .holdings()
                    .create(NativeFunction.GRAPH_INSTANTIATE, NativeFunction.GRAPH_EXECUTABLE_DESTROY, graph, 0);
            return driver.prepare(NativeFunction.GRAPH_LAUNCH, executable, resources.stream());
        } finally {
            driver.call(NativeFunction.GRAPH_DESTROY, graph);
        }
    }

    private static long recordPatiently(List<Runnable> calls, NativeLibrary driver, long stream) {
        for (int attempt = 1; ; attempt++) {
            try {
                return record(calls, driver, stream);
            } catch (CudaException failure) {
                if (!isVoided(failure) || attempt == MOST_ATTEMPTS) {
                    throw failure;
                }
            }
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(1L << (attempt - 1)));
        }
    }

    private static boolean isVoided(RuntimeException failure) {
        return failure instanceof CudaException cuda && cuda.is(Constant.CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
    }

    private static long record(List<Runnable> calls, NativeLibrary driver, long stream) {
        synchronized (Context.CAPTURE_LOCK) {
            driver.call(NativeFunction.CAPTURE_BEGIN, stream, Constant.CU_STREAM_CAPTURE_MODE_RELAXED.value);
            try {
                calls.forEach(Runnable::run);
            } catch (RuntimeException failure) {
                throw abandon(failure, driver, stream);
            }
            return end(driver, stream);
        }
    }

    /** cuBLAS reports a voided capture as a failure of its own, so only ending the capture tells the cause. */
    private static RuntimeException abandon(RuntimeException failure, NativeLibrary driver, long stream) {
        try {
            driver.call(NativeFunction.GRAPH_DESTROY, end(driver, stream));
        } catch (RuntimeException second) {
            if (isVoided(second)) {
                return second;
            }
            failure.addSuppressed(second);
        }
        return failure;
    }

    private static long end(NativeLibrary driver, long stream) {
        return NativeLibrary.result(graph -> driver.call(NativeFunction.CAPTURE_END, stream, graph));
    }
}
