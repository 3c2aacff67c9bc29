package dev.tensorgauge.monitor;

import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;

/**
 * One pass over the data, as {@link TrainingMonitor#endEpoch} ended it.
 *
 * @param elapsedNanos since the epoch before it ended, or else since the first step began
 * @param means of the finite values that each metric had in it
 */
public record Epoch(int number, long lastStep, long samples, long elapsedNanos, Map<String, Double> means) {
    public Epoch {
        means = Collections.unmodifiableMap(new TreeMap<>(means));
    }
}
