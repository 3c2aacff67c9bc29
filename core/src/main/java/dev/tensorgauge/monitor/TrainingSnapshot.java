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
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a {@link TrainingMonitor} held at one moment, as immutable data.
 *
 * @param elapsedNanos from the start of the first step to the end of the last
 * @param sections step time by section, under the section "step"
 * @param lostEvents events that did not reach a sink, counted once for each such sink
 * @param findings what is wrong with the run, the gravest first
 * @param name empty if the run has none
 * @param epochs the latest 1,000
 * @param curves the whole run: each metric by its key, "time_ms/step" with the time before each step, and "resources/..."
 */
public record TrainingSnapshot(
        long steps,
        long samples,
        long elapsedNanos,
        LatencySnapshot sections,
        Map<String, MetricSnapshot> metrics,
        long lostEvents,
        List<String> warnings,
        List<Finding> findings,
        WallClock wallClock,
        String name,
        Map<String, String> hyperparameters,
        List<Epoch> epochs,
        Map<String, Curve> curves) {
    public TrainingSnapshot {
        metrics = Collections.unmodifiableMap(new TreeMap<>(metrics));
        warnings = warnings.stream().distinct().sorted().toList();
        // A file of an earlier release has none of the rest.
        findings = findings == null
                ? List.of()
                : findings.stream().distinct().sorted(Finding.GRAVEST_FIRST).toList();
        wallClock = wallClock == null ? WallClock.UNKNOWN : wallClock;
        name = name == null ? "" : name;
        hyperparameters =
                Collections.unmodifiableMap(new TreeMap<>(hyperparameters == null ? Map.of() : hyperparameters));
        epochs = epochs == null ? List.of() : List.copyOf(epochs);
        curves = Collections.unmodifiableMap(new TreeMap<>(curves == null ? Map.of() : curves));
    }

    /** A run with its figures alone. */
    public TrainingSnapshot(
            long steps,
            long samples,
            long elapsedNanos,
            LatencySnapshot sections,
            Map<String, MetricSnapshot> metrics,
            long lostEvents,
            List<String> warnings) {
        this(
                steps,
                samples,
                elapsedNanos,
                sections,
                metrics,
                lostEvents,
                warnings,
                List.of(),
                WallClock.UNKNOWN,
                "",
                Map.of(),
                List.of(),
                Map.of());
    }

    /** By the clock on the wall, so that time between steps counts too. */
    public OptionalDouble samplesPerSecond() {
        return elapsedNanos == 0 ? OptionalDouble.empty() : OptionalDouble.of(samples * 1e9 / elapsedNanos);
    }

    /**
     * The sum of two monitors that ran side by side: their time is the longer one's, as are the wall clock, the name and
     * the epochs. It has the findings of both, and no curves.
     */
    public TrainingSnapshot merge(TrainingSnapshot other) {
        Map<String, MetricSnapshot> both = new HashMap<>(metrics);
        other.metrics.forEach((key, metric) -> both.merge(key, metric, MetricSnapshot::merge));
        TrainingSnapshot longer = other.elapsedNanos > elapsedNanos ? other : this;
        Map<String, String> shared = new HashMap<>(hyperparameters);
        shared.entrySet().retainAll(other.hyperparameters.entrySet());
        return new TrainingSnapshot(
                steps + other.steps,
                samples + other.samples,
                Math.max(elapsedNanos, other.elapsedNanos),
                sections.merge(other.sections),
                both,
                lostEvents + other.lostEvents,
                Stream.concat(warnings.stream(), other.warnings.stream()).toList(),
                Stream.concat(findings.stream(), other.findings.stream()).toList(),
                longer.wallClock,
                longer.name,
                shared,
                longer.epochs,
                Map.of());
    }

    public String toJson() {
        return Json.writeVersioned(1, this);
    }

    public static TrainingSnapshot fromJson(String json) {
        return Json.readVersioned(json, 1, TrainingSnapshot.class, "the training snapshot");
    }

    @Override
    public String toString() {
        StringBuilder text = new StringBuilder();
        Consumer<Object> line =
                each -> text.append(Units.printable(each.toString())).append('\n');
        findings.forEach(finding -> line.accept("! " + finding));
        line.accept((name.isEmpty() ? "" : name + ": ") + steps + " steps"
                + samplesPerSecond().stream()
                        .mapToObj(rate -> ", " + Units.number(rate) + " samples/s")
                        .collect(Collectors.joining())
                + (epochs.isEmpty()
                        ? ""
                        : ", through epoch " + epochs.get(epochs.size() - 1).number()));
        hyperparameters.forEach((key, value) -> line.accept(key + " = " + value));
        metrics.values().forEach(line);
        text.append(wallClock.parts().isEmpty() ? "" : "\n" + wallClock)
                .append('\n')
                .append(sections);
        if (lostEvents > 0) {
            line.accept("! sinks lost " + lostEvents + " events");
        }
        warnings.forEach(warning -> line.accept("! " + warning));
        return text.toString();
    }
}
