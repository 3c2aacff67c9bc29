package dev.tensorgauge.profile;

import dev.tensorgauge.internal.Json;
import java.util.Collections;
import java.util.EnumMap;
import java.util.Map;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Memory at one moment, or the change between two; each figure is an exact reading. One that the platform lacks is
 * absent.
 */
public record MemorySnapshot(String label, long epochMillis, Map<MemoryFigure, Long> figures) {
    public MemorySnapshot {
        figures = Collections.unmodifiableMap(new TreeMap<>(figures));
    }

    public OptionalLong get(MemoryFigure figure) {
        Long value = figures.get(figure);
        return value == null ? OptionalLong.empty() : OptionalLong.of(value);
    }

    /** The change since an earlier snapshot, in each figure that both have. */
    public MemorySnapshot since(MemorySnapshot earlier) {
        Map<MemoryFigure, Long> change = new EnumMap<>(MemoryFigure.class);
        figures.forEach((figure, value) -> earlier.get(figure).ifPresent(before -> change.put(figure, value - before)));
        return new MemorySnapshot(earlier.label + " to " + label, epochMillis, change);
    }

    public String toJson() {
        return Json.writeVersioned(1, this);
    }

    public static MemorySnapshot fromJson(String json) {
        return Json.readVersioned(json, 1, MemorySnapshot.class, "the memory snapshot");
    }

    @Override
    public String toString() {
        return label
                + figures.entrySet().stream()
                        .map(entry -> entry.getKey() + " " + entry.getKey().show(entry.getValue()))
                        .collect(Collectors.joining(", ", ": ", ""));
    }
}
