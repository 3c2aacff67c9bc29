package dev.tensorgauge.report;

import dev.tensorgauge.profile.GenerateTimes;
import dev.tensorgauge.profile.LatencyStats;
import dev.tensorgauge.stats.Intervals;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** The little that a history keeps of one report. */
record HistoryEntry(History.Point point, Instant committed, Instant ran, Map<Key, Double> figures) {
    static final Comparator<HistoryEntry> IN_ORDER =
            Comparator.comparing(HistoryEntry::committed).thenComparing(HistoryEntry::ran);

    record Key(String row, String figure) {}

    static HistoryEntry of(Report report) {
        Provenance.Commit commit = report.provenance().commit();
        Map<Key, Double> figures = new LinkedHashMap<>();
        for (Result row : report.results()) {
            BiConsumer<String, @Nullable Double> add = (figure, value) -> {
                if (value != null && Double.isFinite(value) && (value > 0 || figure.startsWith(Change.QUALITY))) {
                    figures.putIfAbsent(new Key(row.label(), figure), value);
                }
            };
            if (row.isOk()) {
                figuresOf(row, add);
            }
        }
        return new HistoryEntry(
                new History.Point(
                        commit == null ? report.timestamp() : commit.toString(),
                        report.timestamp(),
                        report.provenance(),
                        report.environment()),
                instant(commit == null ? report.timestamp() : commit.timestamp()),
                instant(report.timestamp()),
                figures);
    }

    private static void figuresOf(Result row, BiConsumer<String, @Nullable Double> add) {
        Latency latency = row.latencyMs();
        if (latency != null && row.doubts().isEmpty()) {
            add.accept(Change.LATENCY, latency.p50());
            add.accept(
                    "p99",
                    Objects.requireNonNullElse(row.iterations(), 0L) < Intervals.samplesToBound(99)
                            ? null
                            : latency.p99());
        }
        GenerateTimes tokens = row.generate();
        if (tokens != null) {
            add.accept(Change.TIME_TO_FIRST_TOKEN, medianMs(tokens.timeToFirstToken()));
            add.accept(Change.TIME_PER_TOKEN, medianMs(tokens.timePerOutputToken()));
        }
        Memory memory = row.memory();
        if (memory != null && memory.peakRssBytes() != null && Memory.FORK.equals(memory.rssScope())) {
            add.accept(Change.PEAK_RSS, memory.peakRssBytes().doubleValue());
        }
        Quality quality = row.quality();
        if (quality != null) {
            add.accept(Change.QUALITY + quality.metric(), quality.value());
        }
    }

    private static @Nullable Double medianMs(@Nullable LatencyStats stats) {
        return stats == null ? null : stats.median().toNanos() / 1e6;
    }

    private static Instant instant(@Nullable String timestamp) {
        try {
            return OffsetDateTime.parse(String.valueOf(timestamp)).toInstant();
        } catch (DateTimeParseException e) {
            throw new IllegalArgumentException(
                    "a report's time is '" + timestamp + "'; expected one such as 2027-01-31T12:00:00Z", e);
        }
    }
}
