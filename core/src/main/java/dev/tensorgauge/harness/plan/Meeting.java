package dev.tensorgauge.harness.plan;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One instance's rounds of turns with the others that have the same id. Rows leave a meeting but never join it late, so
 * their rounds line up from the first.
 *
 * @param nanos the median time of a call in each of its turns
 * @param reference the run's reference row, if that took part
 * @param referenceNanos the same for the reference, which may have come only to be compared with
 */
public record Meeting(
        String id, List<Double> nanos, @Nullable RowKey reference, List<Double> referenceNanos) {}
