package dev.tensorgauge.report;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tensorgauge.internal.JournalLines;
import dev.tensorgauge.internal.Json;
import dev.tensorgauge.internal.TextFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;

/**
 * All that a run found, as immutable data. {@link #toString} is the answer and one table, and
 * {@code format("details")} is every table.
 *
 * @param timestamp when the run began, in ISO 8601
 * @param environment of the JVM that measured: a fork's, if there were forks
 * @param ciFail whether a budget was given and, for some model, no requested variant met it
 */
public record Report(
        String timestamp,
        Environment environment,
        boolean ciFail,
        Summary summary,
        List<Result> results,
        Provenance provenance) {
    /** The newest format that this release reads, and the one that it writes. */
    public static final int FORMAT_VERSION = 1;

    public Report {
        Objects.requireNonNull(environment);
        results = List.copyOf(results);
        provenance = provenance == null ? Provenance.UNKNOWN : provenance;
    }

    /** A report that doesn't say what it measured. */
    public Report(String timestamp, Environment environment, boolean ciFail, Summary summary, List<Result> results) {
        this(timestamp, environment, ciFail, summary, results, Provenance.UNKNOWN);
    }

    /** A small copy, to keep as a baseline. It has each row's figures and histogram, but not the times of single calls. */
    public Report withoutSamples() {
        JsonNode tree = Json.tree(this);
        for (JsonNode each : tree.path("results")) {
            if (each instanceof ObjectNode row && row.hasNonNull("samples")) {
                row.putNull("warmup").set("samples", Json.tree(new Samples(List.of(), List.of(), false)));
            }
            if (each.path("serving") instanceof ObjectNode serving) {
                serving.putNull("times");
            }
        }
        return Json.convert(tree, Report.class, "the report");
    }

    public String toJson() {
        return Json.writeVersioned(FORMAT_VERSION, this);
    }

    public static Report fromJson(String json) {
        return read(json, "the report");
    }

    /** Reads a report that was saved as JSON, or the journal of a run. */
    public static Report load(Path file) {
        if (!JournalLines.isJournal(file)) {
            return read(TextFiles.read(file), file.toString());
        }
        JournalReader reader = new JournalReader(file.toString());
        JournalLines.forEach(file, reader);
        return reader.report();
    }

    private static Report read(String text, String what) {
        if (!text.startsWith(JournalLines.OPENING)) {
            return Json.readVersioned(text, FORMAT_VERSION, Report.class, what);
        }
        JournalReader reader = new JournalReader(what);
        JournalLines.forEach(text.lines(), what, reader);
        return reader.report();
    }

    /** The report in a named format, such as "text" or "json". */
    public String format(String format) {
        return ReportWriter.named(format).write(this);
    }

    /** Saves in the format that the file's extension names. The file is replaced in one step, or not at all. */
    public void save(Path file) throws IOException {
        TextFiles.write(file, ReportWriter.forFile(file).write(this));
    }

    @Override
    public String toString() {
        return format("text");
    }
}
