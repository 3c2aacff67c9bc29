package dev.tensorgauge.monitor;

import dev.tensorgauge.internal.Json;
import dev.tensorgauge.internal.Units;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How busy and how full the machine is. What the platform or the backends can't tell is null.
 *
 * @param cpuUtilization this process's share, from 0 to 1, of the processors that it may use, since the last sample
 * @param memoryUsedBytes the container's working set if it has a limit, and otherwise the whole machine's
 * @param memoryTotalBytes that limit, or the machine's memory
 * @param gpuMemoryUsedBytes on the whole device, as are its other figures
 * @param gpuEnergyJoules since some fixed moment, so that the difference of two snapshots is what was used between them
 */
public record ResourceSnapshot(
        @Nullable Double cpuUtilization,
        @Nullable Double gpuUtilization,
        @Nullable Long memoryUsedBytes,
        @Nullable Long memoryTotalBytes,
        @Nullable Long gpuMemoryUsedBytes,
        @Nullable Long gpuMemoryTotalBytes,
        @Nullable Double gpuPowerWatts,
        @Nullable Double gpuEnergyJoules) {

    /** Takes one sample, which blocks for 0.1 s to watch the CPU. For a series, keep a {@link ResourceSampler}. */
    public static ResourceSnapshot sample() throws InterruptedException {
        ResourceSampler sampler = new ResourceSampler();
        Thread.sleep(100);
        return sampler.sample();
    }

    public OptionalDouble memoryFraction() {
        return fraction(memoryUsedBytes, memoryTotalBytes);
    }

    public OptionalDouble gpuMemoryFraction() {
        return fraction(gpuMemoryUsedBytes, gpuMemoryTotalBytes);
    }

    private static OptionalDouble fraction(@Nullable Long used, @Nullable Long total) {
        return used == null || total == null || total == 0
                ? OptionalDouble.empty()
                : OptionalDouble.of((double) used / total);
    }

    /** The figures that it has, by name, as sinks record them. */
    Map<String, Double> asSeries() {
        Map<String, Double> series = shares();
        Optional.ofNullable(gpuPowerWatts).ifPresent(value -> series.put("gpu_power_watts", value));
        return series;
    }

    private Map<String, Double> shares() {
        Map<String, Double> series = new LinkedHashMap<>();
        Optional.ofNullable(cpuUtilization).ifPresent(value -> series.put("cpu_utilization", value));
        Optional.ofNullable(gpuUtilization).ifPresent(value -> series.put("gpu_utilization", value));
        memoryFraction().ifPresent(value -> series.put("memory_fraction", value));
        gpuMemoryFraction().ifPresent(value -> series.put("gpu_memory_fraction", value));
        return series;
    }

    public String toJson() {
        return Json.writeVersioned(1, this);
    }

    public static ResourceSnapshot fromJson(String json) {
        return Json.readVersioned(json, 1, ResourceSnapshot.class, "the resource snapshot");
    }

    @Override
    public String toString() {
        return Stream.concat(
                        shares().entrySet().stream()
                                .map(entry -> Units.format(
                                        "%s %.0f%%", entry.getKey().replace('_', ' '), 100 * entry.getValue())),
                        Stream.ofNullable(gpuPowerWatts).map(watts -> "gpu power " + Units.number(watts) + " W"))
                .collect(Collectors.joining(", "));
    }
}
