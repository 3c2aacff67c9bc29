package dev.tensorgauge.monitor;

import dev.tensorgauge.internal.Units;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The steps that one cause has held up. Not thread-safe. */
final class Stalls {
    private static final int STEPS_LISTED = 100;
    private static final int STEPS_NAMED = 5;
    // A busy machine holds up a step now and then, so stalls without a period must cost more to count.
    private static final double LEAST_SHARE_IF_REGULAR = 0.02;
    private static final double LEAST_SHARE = 0.10;
    private static final int LEAST_COUNT = 5;

    private final Parts.@Nullable Name part;
    private final List<Long> steps = new ArrayList<>();
    private final Deque<Long> intervals = new ArrayDeque<>();
    private long count;
    private long lastStep;
    private long lostNanos;

    /** @param part null for the collector's pauses */
    Stalls(Parts.@Nullable Name part) {
        this.part = part;
    }

    void add(long step, long delayNanos) {
        if (count++ > 0) {
            intervals.addLast(step - lastStep);
        }
        if (intervals.size() > STEPS_LISTED) {
            intervals.removeFirst();
        }
        if (steps.size() < STEPS_LISTED) {
            steps.add(step);
        }
        lastStep = step;
        lostNanos += delayNanos;
    }

    Optional<Finding> finding(long elapsedNanos, long usualNanos) {
        double share = (double) lostNanos / elapsedNanos;
        OptionalLong period = period();
        if (period.isPresent() ? share < LEAST_SHARE_IF_REGULAR : share < LEAST_SHARE || count < LEAST_COUNT) {
            return Optional.empty();
        }
        return Optional.of(new Finding(
                Finding.Kind.STALLS,
                part == null ? "GC" : part.subject(),
                count + " stalls" + (period.isPresent() ? ", one every " + period.getAsLong() + " steps," : "")
                        + " took " + Units.percent(share) + " of the wall clock. Each added about "
                        + Units.millis(lostNanos / 1e6 / count) + " to a step of " + Units.millis(usualNanos / 1e6)
                        + ", " + (part == null ? "in the collector's pauses" : part.place()) + ", at steps "
                        + steps.stream().limit(STEPS_NAMED).map(String::valueOf).collect(Collectors.joining(", "))
                        + (count > STEPS_NAMED ? " and on. " : ". ") + remedy(),
                share,
                steps));
    }

    private OptionalLong period() {
        if (intervals.size() < 2) {
            return OptionalLong.empty();
        }
        long middle = intervals.stream()
                .sorted()
                .skip(intervals.size() / 2)
                .findFirst()
                .orElseThrow();
        long alike = intervals.stream()
                .filter(interval -> Math.abs(interval - middle) <= middle / 50)
                .count();
        return alike >= 2 && alike >= 0.6 * intervals.size() ? OptionalLong.of(middle) : OptionalLong.empty();
    }

    private String remedy() {
        if (part == null) {
            return "Allocate less in each step, or give the JVM a larger heap.";
        }
        if (part.section() != null) {
            return "Do that work less often, or on another thread.";
        }
        return "Look for a checkpoint, a log or a loader that opens its next file, and move it to another thread."
                + (part.betweenSteps()
                        ? " If these are the ends of epochs, call endEpoch."
                        : " A section would name it.");
    }
}
