package dev.tensorgauge.report;

import dev.tensorgauge.stats.Interval;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * 95% intervals of a row's figures. With several forks they are taken across forks; otherwise they speak of this one
 * JVM, and another run may well fall outside them.
 *
 * @param samplesNeeded for each percentile that had too few samples, such as "p99", the count that it needs
 * @param forkMediansMs the median in each fresh JVM
 */
public record Confidence(
        Interval medianMs,
        Interval meanMs,
        Interval p95Ms,
        Interval p99Ms,
        Interval throughput,
        Map<String, Long> samplesNeeded,
        List<Double> forkMediansMs) {
    public Confidence {
        Stream.of(medianMs, meanMs, p95Ms, p99Ms, throughput).forEach(Objects::requireNonNull);
        samplesNeeded.values().forEach(Objects::requireNonNull);
        samplesNeeded = Collections.unmodifiableMap(new TreeMap<>(samplesNeeded));
        forkMediansMs = List.copyOf(forkMediansMs);
    }
}
