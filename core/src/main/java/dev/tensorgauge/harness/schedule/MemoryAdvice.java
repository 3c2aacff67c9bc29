package dev.tensorgauge.harness.schedule;

import dev.tensorgauge.harness.plan.Candidate;
import dev.tensorgauge.harness.plan.Failure;
import dev.tensorgauge.harness.plan.Outcome;
import dev.tensorgauge.internal.Units;
import dev.tensorgauge.report.BudgetCheck;
import dev.tensorgauge.report.Memory;
import dev.tensorgauge.report.Result;
import dev.tensorgauge.report.TrafficStats;
import dev.tensorgauge.run.Budget;
import dev.tensorgauge.run.ForkOptions;
import java.util.List;
import java.util.Objects;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * The heap and the container for a search's winner. What is live between calls says nothing of what a call needs while
 * it runs, so no heap is advised until a fresh JVM has run at the winning rate in it, and answered every request.
 */
final class MemoryAdvice {
    private static final double HEAP_HEADROOM = 1.5;
    private static final long HEAP_MARGIN = 64L << 20;
    private static final double CONTAINER_HEADROOM = 1.25;
    private static final long ROUNDING = 16L << 20;
    private static final int HEAPS_TRIED = 7;

    /** Both sizes are null where they could not be measured, and the text then says why. */
    record Sizes(@Nullable Long heapBytes, @Nullable Long containerBytes, String text) {}

    private MemoryAdvice() {}

    /** One fresh JVM with a heap of so many bytes, whatever size the user's flags give it. */
    static Candidate.Forking inHeap(ForkOptions options, long bytes) {
        // An initial size of 0 leaves it to the JVM, which would not start with one above the most.
        return new Candidate.Forking(
                1,
                options.plusFlags("-Xms0", "-Xmx" + (bytes >> 20) + "m"),
                "it does not fit in the heap that was tried");
    }

    /** {@code inHeap} runs the winner again, in a fresh JVM with so many bytes of heap. */
    static Sizes of(Result winner, Budget onLatency, LongFunction<Outcome> inHeap) {
        Memory memory = Objects.requireNonNull(winner.memory());
        if (memory.heapLiveBytes() == null || memory.peakRssBytes() == null) {
            return none("that takes the peak RSS of a fresh JVM, on Linux, with a checkpoint or Model.fromFactory");
        }
        long heap = roundUp(HEAP_HEADROOM * memory.heapLiveBytes() + HEAP_MARGIN);
        for (int attempt = 1; ; attempt++, heap *= 2) {
            Outcome outcome = inHeap.apply(heap);
            Result trial = outcome.row();
            if (hadEnoughHeap(trial, onLatency)) {
                return sizes(heap, trial);
            }
            if (attempt == HEAPS_TRIED || (!trial.isOk() && !outcome.endedBy(Failure.Kind.OVER_CHOSEN_HEAP))) {
                return none("the run with -Xmx" + (heap >> 20) + "m "
                        + (trial.isOk() ? "broke the budget" : trial.status() + ": " + trial.reason()));
            }
        }
    }

    /** A rate at the edge of the budget can break it by chance, which more heap mends only if collections did it. */
    private static boolean hadEnoughHeap(Result trial, Budget onLatency) {
        TrafficStats traffic = Objects.requireNonNull(trial.traffic());
        if (!trial.isOk() || traffic.errors() + traffic.timeouts() + traffic.rejected() > 0) {
            return false;
        }
        return onLatency.check(trial).outcome() == BudgetCheck.Outcome.MET
                || trial.tail() == null
                || trial.tail().gcPause() == 0;
    }

    private static Sizes sizes(long heap, Result trial) {
        Memory measured = Objects.requireNonNull(trial.memory());
        List<String> missed = Objects.requireNonNull(trial.budget()).reasons();
        long peak = Objects.requireNonNull(measured.peakRssBytes());
        long live = Objects.requireNonNull(measured.heapLiveBytes());
        // The heap may come to be touched in full, even if this short run touched only what is live.
        long container = roundUp(CONTAINER_HEADROOM * (peak + Math.max(0, heap - live)));
        return new Sizes(
                heap,
                container,
                Units.format(
                                "Use -Xmx%dm and a container limit of %d MB. A fresh JVM with that heap peaked at %s of RSS with %s of live heap; the heap has at least"
                                        + " 50%% and 64 MB of headroom, and the limit 25%% over that peak with the heap full. Add what your own application needs.",
                                heap >> 20, container >> 20, Units.bytes((double) peak), Units.bytes((double) live))
                        + (missed.isEmpty() ? "" : " That run missed the budget: " + String.join("; ", missed) + "."));
    }

    private static Sizes none(String reason) {
        return new Sizes(null, null, "No container size is given: " + reason + ".");
    }

    private static long roundUp(double bytes) {
        return (long) Math.ceil(bytes / ROUNDING) * ROUNDING;
    }
}
