package dev.tensorgauge.micrometer;

import dev.tensorgauge.internal.Optionals;
import dev.tensorgauge.monitor.Finding;
import dev.tensorgauge.monitor.ResourceSnapshot;
import dev.tensorgauge.monitor.TrainingSnapshot;
import dev.tensorgauge.profile.AccuracySnapshot;
import dev.tensorgauge.profile.MemoryFigure;
import dev.tensorgauge.profile.MemorySnapshot;
import dev.tensorgauge.profile.MemorySummary;
import io.micrometer.core.instrument.Tags;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One meter's value at one moment. */
record Reading(Key key, double value) {

    /** A counter only rises, between resets of its profiler; {@link Counters} carries it over those. */
    record Key(String name, Tags tags, @Nullable String unit, boolean counter) {}

    static Stream<Reading> gauge(String name, Tags tags, @Nullable String unit, @Nullable Number value) {
        return of(new Key("tensorgauge." + name, tags, unit, false), value);
    }

    static Stream<Reading> counter(String name, Tags tags, @Nullable String unit, @Nullable Number value) {
        return of(new Key("tensorgauge." + name, tags, unit, true), value);
    }

    private static Stream<Reading> of(Key key, @Nullable Number value) {
        return value == null ? Stream.empty() : Stream.of(new Reading(key, value.doubleValue()));
    }

    static Stream<Reading> of(MemorySummary summary) {
        MemorySnapshot now = summary.parts().get(0).end();
        Stream<Reading> levels = Stream.of(MemoryFigure.values())
                .flatMap(figure -> summary.peak(figure).stream().flatMap(peak -> {
                    Tags tags = Tags.of("figure", figure.toString());
                    return Stream.concat(
                            gauge("memory", tags, "bytes", Optionals.boxed(now.get(figure))),
                            gauge("memory.peak", tags, "bytes", peak.bytes()));
                }));
        return Stream.concat(
                levels, counter("memory.allocated", Tags.empty(), "bytes", Optionals.boxed(summary.allocatedBytes())));
    }

    static Stream<Reading> of(AccuracySnapshot snapshot, Tags tags) {
        return Stream.of(
                        counter("accuracy.samples", tags, null, snapshot.samples()),
                        counter("accuracy.nonfinite", tags, null, snapshot.nonFiniteSamples()),
                        gauge("accuracy.cosine", tags, null, Optionals.boxed(snapshot.cosineSimilarity())),
                        gauge("accuracy.rmse", tags, null, Optionals.boxed(snapshot.rmse())),
                        gauge("accuracy.divergence", tags, null, Optionals.boxed(snapshot.klDivergence())),
                        gauge("accuracy.agreement", tags, null, Optionals.boxed(snapshot.top1Agreement())))
                .flatMap(readings -> readings);
    }

    static Stream<Reading> of(ResourceSnapshot snapshot) {
        Tags none = Tags.empty();
        return Stream.of(
                        gauge("cpu.utilization", none, null, snapshot.cpuUtilization()),
                        gauge("host.memory.used", none, "bytes", snapshot.memoryUsedBytes()),
                        gauge("host.memory.capacity", none, "bytes", snapshot.memoryTotalBytes()),
                        gauge("gpu.utilization", none, null, snapshot.gpuUtilization()),
                        gauge("gpu.memory.used", none, "bytes", snapshot.gpuMemoryUsedBytes()),
                        gauge("gpu.memory.capacity", none, "bytes", snapshot.gpuMemoryTotalBytes()),
                        gauge("gpu.power", none, "watts", snapshot.gpuPowerWatts()),
                        counter("gpu.energy", none, "joules", snapshot.gpuEnergyJoules()))
                .flatMap(readings -> readings);
    }

    static Stream<Reading> of(TrainingSnapshot snapshot, Tags tags) {
        return Stream.of(
                        counter("training.steps", tags, null, snapshot.steps()),
                        counter("training.samples", tags, null, snapshot.samples()),
                        snapshot.metrics().values().stream()
                                .flatMap(metric ->
                                        gauge("training.metric", tags.and("key", metric.key()), null, metric.latest())),
                        Stream.of(Finding.Kind.values())
                                .flatMap(kind -> gauge(
                                        "training.findings",
                                        tags.and("kind", kind.toString()),
                                        null,
                                        snapshot.findings().stream()
                                                .filter(finding -> finding.kind() == kind)
                                                .count())))
                .flatMap(readings -> readings);
    }
}
