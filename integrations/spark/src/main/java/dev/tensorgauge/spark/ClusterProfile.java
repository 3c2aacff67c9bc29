package dev.tensorgauge.spark;

import static java.util.stream.Collectors.joining;

import dev.tensorgauge.internal.Units;
import dev.tensorgauge.profile.AccuracyMeter;
import dev.tensorgauge.profile.AccuracySnapshot;
import dev.tensorgauge.profile.LatencyProfiler;
import dev.tensorgauge.profile.LatencySnapshot;
import dev.tensorgauge.profile.LatencyStats;
import dev.tensorgauge.profile.MemorySummary;
import dev.tensorgauge.stats.Intervals;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * All tasks' profiles, merged. Histograms merge without loss, so percentiles are those that one profiler would give had it
 * timed every call. {@link #toString} is a table.
 *
 * @param memory whose peaks are the highest of any one executor
 * @param byExecutor latency by the executor's id
 */
public record ClusterProfile(
        int tasks,
        LatencySnapshot latency,
        MemorySummary memory,
        AccuracySnapshot accuracy,
        Map<String, LatencySnapshot> byExecutor) {
    private static final double STRAGGLING = 1.5;

    public ClusterProfile {
        byExecutor = Collections.unmodifiableMap(new TreeMap<>(byExecutor));
    }

    /** An executor whose median in a section is so many times that of all the others' calls. */
    public record Straggler(String executor, String section, Duration median, double timesTheOthers) {
        @Override
        public String toString() {
            return Units.format(
                    "executor %s takes %s for %s, %.1f times as long as the others",
                    executor, Units.duration(median), section, timesTheOthers);
        }
    }

    static ClusterProfile of(Collection<TaskProfile.Finished> tasks) {
        Map<String, LatencySnapshot> byExecutor = tasks.stream()
                .collect(Collectors.toMap(
                        TaskProfile.Finished::executor,
                        task -> LatencySnapshot.fromJson(task.latency()),
                        LatencySnapshot::merge));
        return new ClusterProfile(
                tasks.size(),
                byExecutor.values().stream().reduce(LatencyProfiler.disabled().snapshot(), LatencySnapshot::merge),
                new MemorySummary(tasks.stream()
                        .flatMap(task -> MemorySummary.fromJson(task.memory()).parts().stream())
                        .toList()),
                tasks.stream()
                        .map(task -> AccuracySnapshot.fromJson(task.accuracy()))
                        .reduce(new AccuracyMeter().snapshot(), AccuracySnapshot::merge),
                byExecutor);
    }

    /** Those at 1.5 times or more, worst first. An executor needs enough calls to bound its median. */
    public List<Straggler> stragglers() {
        return byExecutor.entrySet().stream()
                .flatMap(executor -> executor.getValue().sections().entrySet().stream()
                        .flatMap(
                                section -> straggler(executor.getKey(), section.getKey(), section.getValue()).stream()))
                .sorted(Comparator.comparingDouble(straggler -> -straggler.timesTheOthers()))
                .toList();
    }

    private Optional<Straggler> straggler(String executor, String section, LatencyStats own) {
        return byExecutor.entrySet().stream()
                .filter(other -> !other.getKey().equals(executor))
                .flatMap(other -> other.getValue().stats(section).stream())
                .reduce(LatencyStats::merge)
                .filter(others -> Math.min(own.count(), others.count()) >= Intervals.samplesToBound(50)
                        && !others.median().isZero())
                .map(others -> new Straggler(
                        executor,
                        section,
                        own.median(),
                        (double) own.median().toNanos() / others.median().toNanos()))
                .filter(straggler -> straggler.timesTheOthers() >= STRAGGLING);
    }

    @Override
    public String toString() {
        return tasks + " tasks on " + byExecutor.size() + " executors\n" + latency
                + stragglers().stream()
                        .map(straggler -> "! " + Units.printable(straggler.toString()) + "\n")
                        .collect(joining())
                + (accuracy.samples() + accuracy.nonFiniteSamples() == 0 ? "" : "accuracy: " + accuracy + "\n")
                + (tasks == 0 ? "" : memory.toString());
    }
}
