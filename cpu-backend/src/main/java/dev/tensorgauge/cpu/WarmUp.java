package dev.tensorgauge.cpu;

import dev.tensorgauge.engine.backend.Encoding;
import dev.tensorgauge.internal.Jvm;
import dev.tensorgauge.profile.NanoClock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;

/**
 * Gets the vector kernels compiled while the first model's weights load. Until a kernel is compiled each of its vectors
 * is an object, so a model's first call would make gigabytes of them, for which the heap grows and stays grown.
 *
 * <p>HotSpot compiles a method after some thousands of calls, however little they do. So each round calls a kernel many
 * times with nothing to do, and once with a little, which shows the JIT its types and its loops. The kernel is compiled
 * when that call allocates nothing.
 */
final class WarmUp {
    // By then the JIT has been asked. Further rounds only keep the request alive, since it drops idle ones.
    private static final int QUICK_ROUNDS = 40;
    // If the JIT is busy with the host's code, the model goes ahead, and its first calls are slow.
    static final Duration PATIENCE = Duration.ofSeconds(3);

    private static final Set<Encoding> BEGUN = EnumSet.noneOf(Encoding.class);
    private static volatile CompletableFuture<Void> done = CompletableFuture.allOf();

    /**
     * @param idleCalls how many calls of a round have a size of 0
     * @param size that of the round's one real call
     * @param lateSize the same once the JIT has seen the loops, when a long call would only make garbage
     */
    record Exercise(int idleCalls, int size, int lateSize, Calls calls) {}

    /** The loop is the caller's own. If it were shared it would be compiled, with the kernel inlined and not alone. */
    interface Calls {
        void repeat(int times, int size);
    }

    private WarmUp() {}

    /** For the kernels that weights in this encoding need. Every model needs those of fp32. */
    static synchronized void begin(Encoding encoding) {
        if (BEGUN.add(encoding)) {
            done = CompletableFuture.allOf(
                    done,
                    CompletableFuture.runAsync(
                            () -> repeatUntilCompiled(VectorExercises.of(encoding), NanoClock.SYSTEM),
                            Thread.ofPlatform().daemon().name("tensorgauge-warm-up")::start));
        }
    }

    static void await() {
        done.join();
    }

    static void repeatUntilCompiled(List<Exercise> exercises, NanoClock clock) {
        List<Exercise> pending = new ArrayList<>(exercises);
        long start = clock.nanoTime();
        for (int round = 0; !pending.isEmpty() && clock.nanoTime() - start < PATIENCE.toNanos(); round++) {
            boolean isEarly = round < QUICK_ROUNDS;
            pending.removeIf(
                    exercise -> isCompiledAfterRound(exercise, isEarly ? exercise.size() : exercise.lateSize()));
            LockSupport.parkNanos(isEarly ? 1_000_000 : 4_000_000);
        }
    }

    private static boolean isCompiledAfterRound(Exercise exercise, int size) {
        exercise.calls().repeat(exercise.idleCalls(), 0);
        long before = Jvm.allocatedBytesOnThisThread();
        exercise.calls().repeat(1, size);
        return Jvm.allocatedBytesOnThisThread() == before;
    }
}
