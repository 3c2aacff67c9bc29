package dev.tensorgauge.cpu;

import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The threads of one plan: its caller, and helpers that live as long as it does.
 *
 * <p>A decoded token is hundreds of steps of microseconds each, and waking a parked thread takes longer than such a
 * step. So a helper spins for a moment after each step, and parks only if nothing comes. Tasks are claimed one at a
 * time from a counter, and a step ends when its tasks have, not when every helper has looked in: a helper that is
 * asleep or descheduled holds nobody up. With more threads at work in this JVM than it has processors, nobody spins.
 */
final class Workers implements AutoCloseable {
    private static final long SPIN_NANOS = 200_000;
    private static final int PROCESSORS = Runtime.getRuntime().availableProcessors();
    private static final AtomicInteger AT_WORK = new AtomicInteger();

    private final Scratch own;
    private final Helper[] helpers;
    private final AtomicInteger unclaimed = new AtomicInteger();
    private final AtomicInteger unfinished = new AtomicInteger();

    // Written before a step's tasks are offered, and unchanged until they have finished.
    private @Nullable Step step;
    private volatile @Nullable Throwable failure;
    private volatile boolean closed;

    Workers(int threads, int scratchFloats) {
        own = new Scratch(scratchFloats);
        helpers = new Helper[threads - 1];
        Arrays.setAll(helpers, _ -> new Helper(new Scratch(scratchFloats)));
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
        unclaimed.set(tasks);
        for (Helper helper : helpers) {
            if (helper.parked) {
                LockSupport.unpark(helper.thread);
            }
        }
        work(own);
        for (long since = System.nanoTime(); unfinished.get() > 0; ) {
            if (maySpin(since)) {
                Thread.onSpinWait();
            } else {
                Thread.yield();
            }
        }
        rethrow();
    }

    private void work(Scratch scratch) {
        for (int left = unclaimed.get(); left > 0; left = unclaimed.get()) {
            if (unclaimed.compareAndSet(left, left - 1)) {
                try {
                    Step current = Objects.requireNonNull(step);
                    current.run(current.tasks() - left, scratch);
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

        Helper(Scratch scratch) {
            thread = Thread.ofPlatform().daemon().name("tensorgauge-cpu").unstarted(() -> {
                while (!closed) {
                    work(scratch);
                    awaitTasks();
                }
            });
        }

        private void awaitTasks() {
            for (long since = System.nanoTime(); unclaimed.get() == 0 && !closed; ) {
                if (maySpin(since)) {
                    Thread.onSpinWait();
                    continue;
                }
                // Announced before the last look, so that a step offered in between either is seen or sees this.
                parked = true;
                if (unclaimed.get() == 0 && !closed) {
                    LockSupport.park();
                    Thread.interrupted();
                }
                parked = false;
                since = System.nanoTime();
            }
        }
    }
}
