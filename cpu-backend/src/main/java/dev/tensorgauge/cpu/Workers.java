package dev.tensorgauge.cpu;

import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The threads of one plan: its caller, and helpers that live as long as it does.
 *
 * <p>A decoded token is hundreds of steps of microseconds each, and waking a parked thread takes longer than such a
 * step. So a helper spins for a moment after each step, and parks only if nothing comes. With more threads at work in this
 * JVM than it has processors, nobody spins.
 *
 * <p>Each thread has a run of a step's tasks as its share, so it mostly reads the rows that it wrote, and the weights
 * that it fetched ahead. It claims them one at a time, and then goes on to the others' shares. A step ends when its
 * tasks have, not when every helper has looked in: a helper that is asleep or descheduled holds nobody up.
 */
final class Workers implements AutoCloseable {
    private static final long SPIN_NANOS = 200_000;
    private static final int STRIDE = 32;
    private static final int PROCESSORS = Runtime.getRuntime().availableProcessors();
    private static final AtomicInteger AT_WORK = new AtomicInteger();

    private final Scratch own;
    private final Helper[] helpers;
    // A count for each thread's share, at every STRIDE-th place, so that each has cache lines of its own.
    private final AtomicIntegerArray unclaimed;
    private final int threads;
    private final AtomicInteger unfinished = new AtomicInteger();

    // Written before a step's tasks are offered, and unchanged until they have finished.
    private @Nullable Step step;
    private volatile @Nullable Throwable failure;
    private volatile boolean closed;

    Workers(int threads, int scratchFloats) {
        this.threads = threads;
        unclaimed = new AtomicIntegerArray(threads * STRIDE);
        own = new Scratch(scratchFloats);
        helpers = new Helper[threads - 1];
        Arrays.setAll(helpers, i -> new Helper(i + 1, new Scratch(scratchFloats)));
        for (Helper helper : helpers) {
            helper.thread.start();
        }
    }

    /** Brackets a run of steps, so that all plans know how busy the machine is. */
    void begin() {
        AT_WORK.addAndGet(helpers.length + 1);
    }

    void end() {
        AT_WORK.addAndGet(-(helpers.length + 1));
    }

    @SuppressWarnings("ThreadPriorityCheck") // The yield only offers this core to a helper that holds a task.
    void run(Step next) {
        int tasks = next.tasks();
        if (tasks == 1 || helpers.length == 0) {
            for (int task = 0; task < tasks; task++) {
                next.run(task, own);
            }
            return;
        }
        step = next;
        unfinished.set(tasks);
        for (int share = 0; share < threads; share++) {
            unclaimed.set(share * STRIDE, firstTask(share + 1, tasks) - firstTask(share, tasks));
        }
        for (Helper helper : helpers) {
            if (helper.parked) {
                LockSupport.unpark(helper.thread);
            }
        }
        work(0, own);
        for (long since = System.nanoTime(); unfinished.get() > 0; ) {
            if (maySpin(since)) {
                Thread.onSpinWait();
            } else {
                Thread.yield();
            }
        }
        rethrow();
    }

    private int firstTask(int share, int tasks) {
        return (int) Math.ceilDiv((long) share * tasks, threads);
    }

    private void work(int ownShare, Scratch scratch) {
        for (int i = 0; i < threads; i++) {
            workOn((ownShare + i) % threads, scratch);
        }
    }

    private void workOn(int share, Scratch scratch) {
        for (int left = unclaimed.get(share * STRIDE); left > 0; left = unclaimed.get(share * STRIDE)) {
            if (unclaimed.compareAndSet(share * STRIDE, left, left - 1)) {
                try {
                    Step current = Objects.requireNonNull(step);
                    current.run(firstTask(share + 1, current.tasks()) - left, scratch);
                } catch (Throwable thrown) {
                    failure = thrown;
                }
                unfinished.decrementAndGet();
            }
        }
    }

    private void rethrow() {
        Throwable thrown = failure;
        if (thrown != null) {
            failure = null;
            if (thrown instanceof Error error) {
                throw error;
            }
            throw (RuntimeException) thrown;
        }
    }

    private static boolean maySpin(long since) {
        return AT_WORK.get() <= PROCESSORS && System.nanoTime() - since < SPIN_NANOS;
    }

    @Override
    public void close() {
        closed = true;
        for (Helper helper : helpers) {
            LockSupport.unpark(helper.thread);
        }
    }

    private final class Helper {
        final Thread thread;
        volatile boolean parked;

        Helper(int share, Scratch scratch) {
            thread = Thread.ofPlatform().daemon().name("tensorgauge-cpu").unstarted(() -> {
                while (!closed) {
                    work(share, scratch);
                    awaitTasks(share);
                }
            });
        }

        private void awaitTasks(int share) {
            for (long since = System.nanoTime(); unclaimed.get(share * STRIDE) == 0 && !closed; ) {
                if (maySpin(since)) {
                    Thread.onSpinWait();
                    continue;
                }
                // Announced before the last look, so that a step offered in between either is seen or sees this.
                parked = true;
                if (unclaimed.get(share * STRIDE) == 0 && !closed) {
                    LockSupport.park();
                    Thread.interrupted();
                }
                parked = false;
                since = System.nanoTime();
            }
        }
    }
}
