package dev.tensorgauge.report;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tensorgauge.internal.Json;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** RFC 4180, a line for each row. Figures are unrounded, and an empty cell was not measured. */
final class CsvWriter {
    // Paths into a row's JSON, so that a column means just what the field does.
    private static final List<String> FIELDS = List.of(
            "model",
            "status",
            "reason",
            "backend",
            "compute",
            "threads",
            "precision",
            "batch_size",
            "sequence_length",
            "new_tokens",
            "iterations",
            "latency_ms/p50",
            "latency_ms/p95",
            "latency_ms/p99",
            "latency_ms/mean",
            "latency_ms/min",
            "latency_ms/max",
            "latency_ms/std",
            "confidence/median_ms/low",
            "confidence/median_ms/high",
            "throughput_samples_per_sec",
            "tokens_per_sec",
            "prepare_ms",
            "first_call_ms",
            "load/total_ms",
            "generate/prefill_ms",
            "generate/decode_ms",
            "generate/decode_tokens_per_sec",
            "memory/weights_bytes",
            "memory/peak_rss_bytes",
            "memory/rss_scope",
            "memory/native_bytes",
            "memory/heap_allocated_bytes_per_call",
            "device/peak_used_bytes",
            "device/joules_per_sample",
            "accuracy/cosine_similarity",
            "accuracy/rmse",
            "accuracy/max_error",
            "accuracy/loss",
            "accuracy/batched_cosine_similarity",
            "accuracy/non_finite_samples",
            "accuracy/caveat",
            "traffic/callers",
            "traffic/offered_rate",
            "traffic/errors",
            "traffic/timeouts",
            "traffic/rejected",
            "traffic/overloaded",
            "recommendation/score",
            "budget/outcome",
            "warnings");

    // These come after too_few_samples_for, so that no column that readers already know has moved.
    private static final List<String> LATER_FIELDS = List.of(
            "relative/reference_row",
            "relative/speed",
            "relative/low",
            "relative/high",
            "relative/verdict",
            "relative/paired",
            "generate/time_to_first_token/p50_ms",
            "generate/time_to_first_token/p99_ms",
            "generate/time_per_output_token/mean_ms",
            "generate/time_per_output_token/p50_ms",
            "generate/token_gaps/p99_ms",
            "quality/task",
            "quality/metric",
            "quality/value",
            "quality/low",
            "quality/high",
            "quality/examples",
            "quality/drop/value",
            "quality/drop/low",
            "quality/drop/high",
            "serving/tokens/source",
            "serving/tokens/prompt",
            "serving/tokens/output",
            "serving/goodput",
            "serving/cost_per_million_tokens",
            "serving/lag_p99_ms");

    private CsvWriter() {}

    static String write(Report report) {
        List<String> later = Stream.of(
                        LATER_FIELDS.stream(),
                        report.results().stream()
                                .flatMap(row -> Stream.ofNullable(row.quality()))
                                .flatMap(quality -> quality.metrics().keySet().stream())
                                .distinct()
                                .map(name -> "quality/metrics/" + name),
                        Tables.parameterNames(report.results()).stream().map(name -> "parameters/" + name))
                .flatMap(fields -> fields)
                .toList();
        String header = Stream.of(FIELDS, List.of("too_few_samples_for"), later)
                .flatMap(List::stream)
                .map(field -> text(field.replace('/', '_')))
                .collect(joining(",", "", "\r\n"));
        return marked(
                header + report.results().stream().map(row -> line(row, later)).collect(joining()));
    }

    static String write(ComparisonReport comparison) {
        List<String> fields = List.of(
                "row",
                "figure",
                "baseline",
                "candidate",
                "ratio",
                "interval/low",
                "interval/high",
                "verdict",
                "advisory");
        return marked(String.join(",", fields).replace('/', '_') + "\r\n"
                + comparison.changes().stream()
                        .map(change -> cells(Json.tree(change), fields) + "\r\n")
                        .collect(joining()));
    }

    private static String line(Result row, List<String> later) {
        Set<String> doubtful = row.confidence() == null
                ? Set.of()
                : row.confidence().samplesNeeded().keySet();
        JsonNode json = Json.tree(row);
        return cells(json, FIELDS) + "," + text(String.join(" ", doubtful)) + "," + cells(json, later) + "\r\n";
    }

    private static String cells(JsonNode json, List<String> fields) {
        return fields.stream().map(field -> cell(json.at("/" + field))).collect(joining(","));
    }

    private static String cell(JsonNode value) {
        if (value.isNumber()) {
            return Double.isFinite(value.doubleValue()) ? value.decimalValue().toPlainString() : "";
        }
        if (value.isArray()) {
            return text(Json.items(value).map(JsonNode::asText).collect(joining(" | ")));
        }
        return value.isNull() ? "" : text(value.asText());
    }

    /** A spreadsheet would run a cell that begins like a formula; one set to semicolons starts a cell after each. */
    private static String text(String value) {
        String inert = value.replaceAll("(^|[;\\t\\r\\n])(?=[\\s\"]*[=+\\-@])", "$1'");
        return inert.matches("[^,;\"\\s]*") ? inert : '"' + inert.replace("\"", "\"\"") + '"';
    }

    /** Excel reads UTF-8 only behind a byte order mark, which plain ASCII does without. */
    private static String marked(String csv) {
        return csv.chars().allMatch(letter -> letter < 128) ? csv : "\uFEFF" + csv;
    }
}
