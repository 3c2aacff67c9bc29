package dev.tensorgauge.report;

import dev.tensorgauge.internal.Json;
import dev.tensorgauge.internal.TextFiles;
import dev.tensorgauge.internal.Units;
import dev.tensorgauge.stats.Interval;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A candidate against a baseline, as immutable data. {@link #toString} is the table. */
public record ComparisonReport(
        String baseline,
        String candidate,
        double threshold,
        String method,
        List<Change> changes,
        List<String> warnings) {
    public ComparisonReport {
        changes = List.copyOf(changes);
        warnings = List.copyOf(warnings);
    }

    /** Whether any figure is shown to be worse by more than the threshold. */
    public boolean hasRegression() {
        return changes.stream().anyMatch(change -> change.verdict().isRegression());
    }

    /** Whether any figure but an advisory one was inconclusive or missing. */
    public boolean isUndecided() {
        return changes.isEmpty()
                || changes.stream()
                        .filter(Change::counts)
                        .anyMatch(change ->
                                change.verdict() == Verdict.INCONCLUSIVE || change.verdict() == Verdict.MISSING);
    }

    /** The verdict over all figures: any regression first, then anything undecided, then any gain. */
    public Verdict verdict() {
        List<Verdict> verdicts =
                changes.stream().filter(Change::counts).map(Change::verdict).toList();
        return Stream.of(
                        Verdict.SLOWER,
                        Verdict.WORSE,
                        Verdict.MISSING,
                        Verdict.INCONCLUSIVE,
                        Verdict.FASTER,
                        Verdict.BETTER,
                        Verdict.SAME)
                .filter(verdicts::contains)
                .findFirst()
                .orElse(Verdict.MISSING);
    }

    public String toJson() {
        return Json.writeVersioned(1, this);
    }

    public static ComparisonReport fromJson(String json) {
        return Json.readVersioned(json, 1, ComparisonReport.class, "the comparison");
    }

    /** The comparison in a named format, such as "markdown". */
    public String format(String format) {
        return ReportWriter.named(format).write(this);
    }

    /** Saves in the format that the file's extension names. The file is replaced in one step, or not at all. */
    public void save(Path file) throws IOException {
        TextFiles.write(file, ReportWriter.forFile(file).write(this));
    }

    String headline() {
        return candidate + " against " + baseline + ": " + verdict() + " (threshold "
                + Units.plain(Math.round(1e6 * threshold) / 1e4) + "%)";
    }

    Table table() {
        List<List<@Nullable String>> rows = new ArrayList<>();
        for (Change change : changes) {
            Interval interval = change.interval();
            rows.add(Arrays.<@Nullable String>asList(
                    change.row(),
                    change.figure(),
                    change.show(change.baseline()),
                    change.show(change.candidate()),
                    change.ratio() == null ? null : Units.format("%.3f", change.ratio()),
                    interval.low() == null || interval.high() == null
                            ? null
                            : Units.format("%.3f-%.3f", interval.low(), interval.high()),
                    change.counts() ? change.verdict().toString() : "(" + change.verdict() + ")"));
        }
        return new Table(
                "Changes", List.of("", "figure", "baseline", "candidate", "ratio", "interval", "verdict"), rows);
    }

    List<String> notes() {
        List<String> notes = new ArrayList<>(List.of("Method: " + method + "."));
        DoubleSummaryStatistics visible = changes.stream()
                .map(Change::smallestVisibleSlowdown)
                .filter(Objects::nonNull)
                .mapToDouble(Double::doubleValue)
                .summaryStatistics();
        if (visible.getCount() > 0) {
            notes.add(Units.format("The smallest slowdown that this could have seen is %.1f%%", 100 * visible.getMin())
                    + (visible.getCount() > 1
                            ? Units.format(" in the steadiest row, and %.1f%% in the noisiest.", 100 * visible.getMax())
                            : "."));
        }
        if (!changes.stream().allMatch(Change::counts)) {
            notes.add("A verdict in brackets counts only if it is slower or worse.");
        }
        return notes;
    }

    @Override
    public String toString() {
        return TextWriter.write(this);
    }
}
