package dev.tensorgauge.report;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tensorgauge.internal.Json;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** Gathers a journal's records into a report. A later record of a row replaces or amends an earlier one. */
final class JournalReader implements Consumer<JsonNode> {
    private final String what;
    private final Map<String, Result> rows = new LinkedHashMap<>();
    private @Nullable JsonNode header;
    private @Nullable Environment environment;
    private Provenance provenance = Provenance.UNKNOWN;

    JournalReader(String what) {
        this.what = what;
    }

    @Override
    public void accept(JsonNode record) {
        if (header == null) {
            header = Json.requireKnownVersion(record, Report.FORMAT_VERSION, what);
        }
        if (record.hasNonNull("environment")) {
            environment = Json.convert(record.path("environment"), Environment.class, what);
        }
        if (record.hasNonNull("provenance")) {
            provenance = Json.convert(record.path("provenance"), Provenance.class, what);
        }
        Json.items(record.path("expected")).map(this::row).forEach(row -> rows.putIfAbsent(row.label(), row));
        if (record.hasNonNull("row")) {
            Result row = row(record.path("row"));
            rows.put(row.label(), row);
        }
        if (record.path("fields") instanceof ObjectNode fields) {
            rows.computeIfPresent(
                    record.path("amend").asText(), (label, row) -> row(((ObjectNode) Json.tree(row)).setAll(fields)));
        }
    }

    private Result row(JsonNode json) {
        if (!json.isObject()) {
            throw new IllegalArgumentException(what + " has a row that is not an object; check that it is whole");
        }
        return Json.convert(json, Result.class, what);
    }

    Report report() {
        if (header == null || environment == null) {
            throw new IllegalArgumentException(what + " ends within its first record, and holds no row; run again");
        }
        List<Result> results = List.copyOf(rows.values());
        ToIntFunction<Status> count = status ->
                (int) results.stream().filter(row -> row.status() == status).count();
        Summary summary = new Summary(
                header.path("profile").textValue(),
                header.path("budget").textValue(),
                count.applyAsInt(Status.OK),
                count.applyAsInt(Status.FAILED),
                count.applyAsInt(Status.SKIPPED),
                List.of(),
                null);
        // No budget has been judged yet, so none is shown to be met.
        return new Report(
                header.path("timestamp").asText(), environment, summary.budget() != null, summary, results, provenance);
    }
}
