package dev.tensorgauge.harness.measure;

import dev.tensorgauge.harness.plan.Deadline;
import dev.tensorgauge.harness.plan.Row;
import dev.tensorgauge.model.CapReachedException;
import dev.tensorgauge.model.FailedRequestException;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What became of one pass's calls, in either kind of loop. Only {@link #isCapped} is thread-safe. */
final class Tally {
    private static final String TIMEOUT = "timeout";
    private static final int MOST_CAUSES = 30;

    final SampleLog log = new SampleLog();
    final Disturbances disturbances;
    private final Map<String, Long> byCause = new TreeMap<>();
    private long errors;
    private @Nullable Throwable firstError;
    private volatile @Nullable CapReachedException cap;
    private @Nullable Long allocatedBytes = 0L;
    private boolean throttled;

    Tally(long now) {
        disturbances = new Disturbances(now);
    }

    void completed(long start, long end) {
        log.record(start, Math.max(0, end - start), disturbances.since(start));
    }

    /** A call that a cap kept from being made is no failure, and ends the pass. */
    void threw(Throwable thrown) {
        if (thrown instanceof CapReachedException reached) {
            cap = reached;
        } else if (thrown instanceof TimeoutException) {
            timedOut(1);
        } else {
            String cause = thrown instanceof FailedRequestException request
                    ? request.kind()
                    : thrown.getClass().getName();
            byCause.merge(byCause.size() < MOST_CAUSES || byCause.containsKey(cause) ? cause : "other", 1L, Long::sum);
            errors++;
            firstError = firstError == null ? thrown : firstError;
        }
    }

    void timedOut(long count) {
        if (count > 0) {
            byCause.merge(TIMEOUT, count, Long::sum);
        }
    }

    /** Null, for bytes that are not known, leaves the total unknown too. */
    void allocated(@Nullable Long bytes) {
        allocatedBytes = bytes == null || allocatedBytes == null ? null : allocatedBytes + bytes;
    }

    void throttledSince(long moment) {
        throttled = true;
        log.blameSince(moment, Disturbances.THROTTLING);
    }

    boolean isCapped() {
        return cap != null;
    }

    long errors() {
        return errors;
    }

    long timeouts() {
        return byCause.getOrDefault(TIMEOUT, 0L);
    }

    long failures() {
        return errors + timeouts();
    }

    Map<String, Long> failuresByCause() {
        return Map.copyOf(byCause);
    }

    @Nullable
    Long allocatedBytes() {
        return allocatedBytes;
    }

    boolean wasThrottled() {
        return throttled;
    }

    /** What follows the counts of failures in a warning. */
    String details() {
        return firstError == null
                ? ""
                : byCause.entrySet().stream()
                                .map(cause -> cause.getValue() + " x " + cause.getKey())
                                .collect(Collectors.joining(", ", " (", ")"))
                        + "; the first error was " + firstError;
    }

    /** Says why a pass has no call to show. It is the cap's doing only if nothing failed. */
    RuntimeException noneCompleted() {
        if (cap != null && failures() == 0) {
            return cap;
        }
        return new IllegalStateException(
                "no request completed: " + errors + " errors and " + timeouts() + " timeouts"
                        + (firstError == null ? "" : ", the first being " + firstError),
                firstError);
    }

    void warnIfCutShort(Row row, boolean outOfTime) {
        if (cap != null || outOfTime) {
            row.warnings.add(
                    "cut short after " + log.count() + " calls: " + (cap != null ? cap.getMessage() : Deadline.REASON));
        }
    }
}
