package dev.tensorgauge.monitor;

import dev.tensorgauge.internal.Json;
import dev.tensorgauge.internal.Units;
import dev.tensorgauge.profile.LatencySnapshot;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a {@link TrainingMonitor} held at one moment, as immutable data.
 *
 * @param elapsedNanos from the start of the first step to the end of the last
 * @param sections step time by section, under the section "step"
 * @param lostEvents events that a sink was too slow for, or threw on
 */
public record TrainingSnapshot(
        long steps,
        long samples,
        long elapsedNanos,
        LatencySnapshot sections,
        Map<String, MetricSnapshot> metrics,
        long lostEvents,
        List<String> warnings) {
    public TrainingSnapshot {
        metrics = Collections.unmodifiableMap(new TreeMap<>(metrics));
        warnings = warnings.stream().distinct().sorted().toList();
    }

    /** By the clock on the wall, so that time between steps counts too. */
    public OptionalDouble samplesPerSecond() {
        return elapsedNanos == 0 ? OptionalDouble.empty() : OptionalDouble.of(samples * 1e9 / elapsedNanos);
    }

    /** The sum of two monitors that ran side by side: their time is the longer one's. */
    public TrainingSnapshot merge(TrainingSnapshot other) {
        Map<String, MetricSnapshot> both = new HashMap<>(metrics);
        other.metrics.forEach((key, metric) -> both.merge(key, metric, MetricSnapshot::merge));
        return new TrainingSnapshot(
                steps + other.steps,
                samples + other.samples,
                Math.max(elapsedNanos, other.elapsedNanos),
                sections.merge(other.sections),
                both,
                lostEvents + other.lostEvents,
                Stream.concat(warnings.stream(), other.warnings.stream()).toList());
    }

    public String toJson() {
        return Json.writeVersioned(1, this);
    }

    public static TrainingSnapshot fromJson(String json) {
        return Json.readVersioned(json, 1, TrainingSnapshot.class, "the training snapshot");
    }

    @Override
    public String toString() {
        return steps + " steps"
                + samplesPerSecond().stream()
                        .mapToObj(rate -> ", " + Units.number(rate) + " samples/s")
                        .collect(Collectors.joining())
                + "\n"
                + metrics.values().stream()
                        .map(metric -> Units.printable(metric.toString()) + "\n")
                        .collect(Collectors.joining())
                + "\n" + sections
                + (lostEvents == 0 ? "" : "! sinks lost " + lostEvents + " events\n")
                + warnings.stream()
                        .map(warning -> "! " + Units.printable(warning) + "\n")
                        .collect(Collectors.joining());
    }
}
