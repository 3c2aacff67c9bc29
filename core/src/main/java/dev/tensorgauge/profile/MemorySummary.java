package dev.tensorgauge.profile;

import dev.tensorgauge.internal.Json;
import dev.tensorgauge.internal.TextTable;
import dev.tensorgauge.internal.Units;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What one or more {@link MemoryProfiler}s have seen, as immutable data. {@link #toString} is a table. */
public record MemorySummary(List<Part> parts) {
    public MemorySummary {
        parts = parts.stream()
                .distinct()
                .sorted(Comparator.comparing(Part::process)
                        .thenComparing(Part::profiler)
                        .thenComparingLong(Part::serial))
                .toList();
    }

    /** A highest value: exact if the kernel vouches for it, and otherwise the highest of the samples. */
    public record Peak(long bytes, boolean exact) {}

    /**
     * One profiler's part.
     *
     * @param process tells JVMs apart, so that a merge counts each one's collections once
     * @param serial which of that profiler's summaries it is
     */
    public record Part(
            String process,
            String profiler,
            long serial,
            MemorySnapshot start,
            MemorySnapshot end,
            List<MemorySnapshot> history,
            Map<MemoryFigure, Peak> peaks,
            Leak heapLeak,
            Leak nativeLeak) {
        public Part {
            history = List.copyOf(history);
            peaks = Collections.unmodifiableMap(new TreeMap<>(peaks));
        }
    }

    /** The highest in any one process. */
    public Optional<Peak> peak(MemoryFigure figure) {
        return parts.stream()
                .flatMap(part -> Stream.ofNullable(part.peaks().get(figure)))
                .reduce((a, b) -> new Peak(Math.max(a.bytes(), b.bytes()), a.exact() && b.exact()));
    }

    /** The labelled snapshots, oldest first. */
    public List<MemorySnapshot> history() {
        return parts.stream()
                .flatMap(part -> part.history().stream())
                .sorted(Comparator.comparingLong(MemorySnapshot::epochMillis))
                .toList();
    }

    /** Collection pauses while the profilers watched. */
    public long gcCount() {
        return counted(MemoryFigure.GC_COUNT).orElse(0);
    }

    public Duration gcTime() {
        return Duration.ofMillis(counted(MemoryFigure.GC_MILLIS).orElse(0));
    }

    /** Heap bytes allocated on all threads while the profilers watched. */
    public OptionalLong allocatedBytes() {
        return counted(MemoryFigure.ALLOCATED);
    }

    /** The worst verdict of any part. */
    public Leak heapLeak() {
        return worst(Part::heapLeak);
    }

    public Leak nativeLeak() {
        return worst(Part::nativeLeak);
    }

    /** Both together. Of two summaries from one profiler, the later stands for both. */
    public MemorySummary merge(MemorySummary other) {
        return new MemorySummary(List.copyOf(Stream.concat(parts.stream(), other.parts.stream())
                .collect(Collectors.toMap(
                        Part::profiler, part -> part, BinaryOperator.maxBy(Comparator.comparingLong(Part::serial))))
                .values()));
    }

    /** The rise of a counter that each process has only once, however many of its profilers overlap. */
    private OptionalLong counted(MemoryFigure counter) {
        if (parts.stream()
                .anyMatch(part -> part.start().get(counter).isEmpty()
                        || part.end().get(counter).isEmpty())) {
            return OptionalLong.empty();
        }
        Map<String, Long> countedUpTo = new HashMap<>();
        long total = 0;
        for (Part part : parts.stream()
                .sorted(Comparator.comparingLong(
                        each -> each.start().get(counter).orElseThrow()))
                .toList()) {
            long from = Math.max(part.start().get(counter).orElseThrow(), countedUpTo.getOrDefault(part.process(), 0L));
            long to = Math.max(from, part.end().get(counter).orElseThrow());
            total += to - from;
            countedUpTo.put(part.process(), to);
        }
        return OptionalLong.of(total);
    }

    private Leak worst(Function<Part, Leak> leak) {
        return parts.stream()
                .map(leak)
                .max(Comparator.comparing(Leak::verdict)
                        .thenComparingDouble(each -> Objects.requireNonNullElse(each.bytesPerSecond(), 0.0)))
                .orElse(Leak.UNKNOWN);
    }

    public String toJson() {
        return Json.writeVersioned(1, this);
    }

    public static MemorySummary fromJson(String json) {
        return Json.readVersioned(json, 1, MemorySummary.class, "the memory summary");
    }

    @Override
    public String toString() {
        TextTable table = new TextTable("memory", "start", "end", "peak", "peak is");
        for (MemoryFigure figure : MemoryFigure.values()) {
            Function<Function<Part, MemorySnapshot>, @Nullable String> lone = moment -> parts.size() == 1
                    ? moment.apply(parts.get(0)).get(figure).stream()
                            .mapToObj(figure::show)
                            .findFirst()
                            .orElse(null)
                    : null;
            peak(figure)
                    .ifPresent(peak -> table.add(
                            figure.toString(),
                            lone.apply(Part::start),
                            lone.apply(Part::end),
                            figure.show(peak.bytes()),
                            peak.exact() ? "exact" : "sampled"));
        }
        return table + "GC: " + gcCount() + " pauses, " + Units.duration(gcTime())
                + allocatedBytes().stream()
                        .mapToObj(bytes -> "; allocated " + Units.bytes((double) bytes))
                        .collect(Collectors.joining())
                + "\nleaks: heap " + heapLeak() + ", native " + nativeLeak() + "\n";
    }
}
