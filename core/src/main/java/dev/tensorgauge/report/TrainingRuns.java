package dev.tensorgauge.report;

import dev.tensorgauge.internal.Require;
import dev.tensorgauge.internal.TextFiles;
import dev.tensorgauge.internal.Units;
import dev.tensorgauge.monitor.TrainingSnapshot;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Several training runs side by side, as HTML or text. One without a name is called by its number. */
public record TrainingRuns(List<TrainingSnapshot> runs) {
    private static final int MOST_METRICS = 6;

    public TrainingRuns {
        runs = List.copyOf(runs);
        Require.atLeast(1, runs.size(), "the count of runs");
    }

    public static TrainingRuns of(TrainingSnapshot... runs) {
        return new TrainingRuns(List.of(runs));
    }

    public String format(String format) {
        return write(ReportWriter.named(format));
    }

    /** Saves in the format that the file's extension names. The file is replaced in one step, or not at all. */
    public void save(Path file) throws IOException {
        TextFiles.write(file, write(ReportWriter.forFile(file)));
    }

    private String write(ReportWriter writer) {
        return switch (writer.name()) {
            case "html" -> TrainingPage.write(this);
            case "text" -> toString();
            default ->
                throw new IllegalArgumentException(
                        "several training runs can't be written as " + writer.name() + "; use text or html");
        };
    }

    Map<String, TrainingSnapshot> byName() {
        Map<String, TrainingSnapshot> named = new LinkedHashMap<>();
        for (TrainingSnapshot run : runs) {
            int number = named.size() + 1;
            String name = run.name().isEmpty() ? "run " + number : run.name();
            while (named.putIfAbsent(name, run) != null) {
                name += " (" + number + ")";
            }
        }
        return named;
    }

    List<String> findings() {
        List<String> lines = new ArrayList<>();
        byName().forEach((name, run) -> run.findings().forEach(finding -> lines.add(name + ": " + finding.message())));
        return lines.isEmpty() ? List.of("None of the runs has a finding.") : lines;
    }

    /** With the hyperparameters in which they differ, and the metrics' latest values. */
    Table table() {
        Map<String, Function<TrainingSnapshot, @Nullable String>> columns = new LinkedHashMap<>();
        runs.stream()
                .flatMap(run -> run.hyperparameters().keySet().stream())
                .filter(key -> runs.stream()
                                .map(run -> Optional.ofNullable(
                                        run.hyperparameters().get(key)))
                                .distinct()
                                .count()
                        > 1)
                .forEach(key ->
                        columns.put(key + " =", run -> run.hyperparameters().get(key)));
        columns.put("steps", run -> String.valueOf(run.steps()));
        columns.put("samples/s", TrainingPage::rate);
        runs.stream()
                .flatMap(run -> run.metrics().keySet().stream())
                .distinct()
                .limit(MOST_METRICS)
                .forEach(key -> columns.put(
                        "last " + key,
                        run -> Optional.ofNullable(run.metrics().get(key))
                                .map(metric -> Units.number(metric.latest()))
                                .orElse(null)));
        List<List<@Nullable String>> rows = new ArrayList<>();
        byName().forEach((name, run) -> {
            List<@Nullable String> row = new ArrayList<>(List.of(name));
            columns.values().forEach(column -> row.add(column.apply(run)));
            rows.add(row);
        });
        return new Table(
                "Runs", Stream.concat(Stream.of(""), columns.keySet().stream()).toList(), rows);
    }

    @Override
    public String toString() {
        return TextWriter.write(findings(), table(), List.of());
    }
}
