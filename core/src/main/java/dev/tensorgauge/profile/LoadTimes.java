package dev.tensorgauge.profile;

import dev.tensorgauge.internal.Json;
import dev.tensorgauge.internal.Units;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;

/**
 * A snapshot of a {@link LoadProfile}. A phase that did not occur took 0.
 *
 * @param phaseNanos every phase that occurred, which together make up the total
 */
public record LoadTimes(
        double totalMs,
        double mmapMs,
        double dequantMs,
        double unrotateMs,
        double materializeMs,
        double cudaUploadMs,
        Map<String, Long> phaseNanos) {
    public LoadTimes {
        phaseNanos.values().forEach(Objects::requireNonNull);
        phaseNanos = Collections.unmodifiableMap(new LinkedHashMap<>(phaseNanos));
    }

    public static LoadTimes of(Map<String, Long> phaseNanos) {
        ToDoubleFunction<String> millis = phase -> phaseNanos.getOrDefault(phase, 0L) / 1e6;
        return new LoadTimes(
                phaseNanos.values().stream().mapToLong(Long::longValue).sum() / 1e6,
                millis.applyAsDouble(LoadProfile.MMAP),
                millis.applyAsDouble(LoadProfile.DEQUANT),
                millis.applyAsDouble(LoadProfile.UNROTATE),
                millis.applyAsDouble(LoadProfile.MATERIALIZE),
                millis.applyAsDouble(LoadProfile.CUDA_UPLOAD),
                phaseNanos);
    }

    public Duration phase(String name) {
        return Duration.ofNanos(phaseNanos.getOrDefault(name, 0L));
    }

    /** The sum of two loads, phase by phase. */
    public LoadTimes merge(LoadTimes other) {
        Map<String, Long> sum = new LinkedHashMap<>(phaseNanos);
        other.phaseNanos.forEach((phase, nanos) -> sum.merge(phase, nanos, Long::sum));
        return of(sum);
    }

    public String toJson() {
        return Json.writeVersioned(1, this);
    }

    public static LoadTimes fromJson(String json) {
        return Json.readVersioned(json, 1, LoadTimes.class, "the load profile");
    }

    @Override
    public String toString() {
        return Units.millis(totalMs)
                + phaseNanos.entrySet().stream()
                        .map(phase -> phase.getKey() + " " + Units.millis(phase.getValue() / 1e6))
                        .collect(Collectors.joining(", ", " (", ")"));
    }
}
