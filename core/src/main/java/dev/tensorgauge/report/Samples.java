package dev.tensorgauge.report;

import dev.tensorgauge.internal.Longs;
import dev.tensorgauge.profile.LatencyStats;
import dev.tensorgauge.stats.Statistics;
import java.util.List;

/**
 * Calls in the order that they were made, with starts counted from the row's first call.
 *
 * @param complete false if a long run was thinned at random to these
 */
public record Samples(List<Long> startNanos, List<Long> durationNanos, boolean complete) {
    public Samples {
        startNanos = Longs.copyOf(startNanos);
        durationNanos = Longs.copyOf(durationNanos);
        if (startNanos.size() != durationNanos.size()) {
            throw new IllegalArgumentException(
                    startNanos.size() + " starts don't match " + durationNanos.size() + " durations");
        }
    }

    /**
     * A percentile of the calls that these were taken from: exact if none was dropped, and otherwise from {@code all}.
     */
    public double percentileMs(double percentile, LatencyStats all) {
        return complete && !durationNanos.isEmpty()
                ? Statistics.percentile(Statistics.sorted(durationsMs()), percentile)
                : all.percentile(percentile).toNanos() / 1e6;
    }

    public double[] durationsMs() {
        return durationNanos.stream().mapToDouble(nanos -> nanos / 1e6).toArray();
    }
}
