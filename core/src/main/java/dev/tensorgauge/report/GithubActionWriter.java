package dev.tensorgauge.report;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tensorgauge.internal.Json;
import dev.tensorgauge.internal.Units;
import dev.tensorgauge.profile.GenerateTimes;
import java.util.Optional;
import java.util.stream.Stream;

/** The JSON of github-action-benchmark's tool customSmallerIsBetter, and so only figures for which less is better. */
final class GithubActionWriter {
    private GithubActionWriter() {}

    static String write(Report report) {
        ArrayNode all = Json.array();
        for (Result row : report.results()) {
            if (row.isOk() && row.latencyMs() != null && row.confidence() != null) {
                ObjectNode median = entry(all, row, "p50", "ms", row.latencyMs().p50());
                double margin = row.confidence().medianMs().halfWidth();
                if (Double.isFinite(margin)) {
                    median.put("range", "\u00b1 " + Units.number(margin));
                }
                median.put(
                        "extra",
                        Stream.of(Stream.of(row.iterations() + " calls"), relative(row), row.warnings().stream())
                                .flatMap(lines -> lines)
                                .collect(joining("\n")));
                if (!row.confidence().samplesNeeded().containsKey("p99")) {
                    entry(all, row, "p99", "ms", row.latencyMs().p99());
                }
                GenerateTimes tokens = row.generate();
                if (tokens != null) {
                    entry(
                            all,
                            row,
                            "time to first token",
                            "ms",
                            tokens.timeToFirstToken().median().toNanos() / 1e6);
                    Optional.ofNullable(tokens.timePerOutputToken())
                            .ifPresent(times -> entry(
                                    all,
                                    row,
                                    "time per token",
                                    "ms",
                                    times.median().toNanos() / 1e6));
                }
                Memory memory = row.memory();
                if (memory != null && memory.peakRssBytes() != null && Memory.FORK.equals(memory.rssScope())) {
                    entry(all, row, "peak RSS", "MB", memory.peakRssBytes() / 0x1p20);
                }
            }
        }
        return Json.pretty(all) + "\n";
    }

    private static Stream<String> relative(Result row) {
        return Optional.ofNullable(row.relative()).stream()
                .map(speed ->
                        speed + " the reference's speed: " + speed.verdict() + (speed.paired() ? "" : ", unpaired"));
    }

    private static ObjectNode entry(ArrayNode all, Result row, String figure, String unit, double value) {
        return all.addObject()
                .put("name", row.label() + " " + figure)
                .put("unit", unit)
                .put("value", value);
    }
}
