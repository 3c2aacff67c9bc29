package dev.tensorgauge.harness.measure;

import dev.tensorgauge.model.CapReachedException;
import dev.tensorgauge.model.FailedRequestException;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Counts the calls that failed, by their cause. Not thread-safe. */
final class FailedCalls {
    static final String TIMEOUT = "timeout";
    private static final int MOST_CAUSES = 30;

    private final Map<String, Long> byCause = new TreeMap<>();
    private long errors;
    private @Nullable Throwable firstError;

    void add(Throwable failure) {
        if (failure instanceof TimeoutException) {
            addTimeouts(1);
            return;
        }
        String cause = failure instanceof FailedRequestException request
                ? request.kind()
                : failure.getClass().getName();
        byCause.merge(byCause.size() < MOST_CAUSES || byCause.containsKey(cause) ? cause : "other", 1L, Long::sum);
        errors++;
        firstError = firstError == null ? failure : firstError;
    }

    void addTimeouts(long count) {
        if (count > 0) {
            byCause.merge(TIMEOUT, count, Long::sum);
        }
    }

    long errors() {
        return errors;
    }

    long timeouts() {
        return byCause.getOrDefault(TIMEOUT, 0L);
    }

    long count() {
        return errors + timeouts();
    }

    Map<String, Long> byCause() {
        return Map.copyOf(byCause);
    }

    /** What follows the counts in a warning. */
    String details() {
        return firstError == null
                ? ""
                : byCause.entrySet().stream()
                                .map(cause -> cause.getValue() + " x " + cause.getKey())
                                .collect(Collectors.joining(", ", " (", ")"))
                        + "; the first error was " + firstError;
    }

    /** Why a row has no call to show. It is the cap's doing only if nothing failed. */
    RuntimeException noneCompleted(@Nullable CapReachedException cap) {
        if (cap != null && count() == 0) {
            return cap;
        }
        return new IllegalStateException(
                "no request completed: " + errors + " errors and " + timeouts() + " timeouts"
                        + (firstError == null ? "" : ", the first being " + firstError),
                firstError);
    }
}
