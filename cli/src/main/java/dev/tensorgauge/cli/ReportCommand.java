package dev.tensorgauge.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tensorgauge.internal.JournalLines;
import dev.tensorgauge.internal.Json;
import dev.tensorgauge.internal.TextFiles;
import dev.tensorgauge.monitor.TrainingSnapshot;
import dev.tensorgauge.report.ComparisonReport;
import dev.tensorgauge.report.Report;
import dev.tensorgauge.report.TrainingReport;
import dev.tensorgauge.report.TrainingRuns;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code tensorgauge report}. */
@Command(
        name = "report",
        description = "Show a saved report in another format.",
        footerHeading = "%nExample:%n",
        footer = "  tensorgauge report run.json -o run.html")
final class ReportCommand implements Callable<Integer> {
    @Parameters(
            paramLabel = "FILE.json",
            arity = "1..*",
            description = "A saved run, comparison or training snapshot; or several snapshots, to show together.")
    List<Path> files = List.of();

    @Mixin
    Output output = new Output();

    @Override
    public Integer call() {
        String format = output.check().name();
        if (files.size() > 1) {
            TrainingRuns runs =
                    new TrainingRuns(files.stream().map(ReportCommand::training).toList());
            output.emit(runs.format(format), runs::toString);
            return Main.DONE;
        }
        Path file = files.getFirst();
        if (JournalLines.isJournal(file)) {
            output.write(Report.load(file));
            return Main.DONE;
        }
        String json = TextFiles.read(file);
        if (json.startsWith(JournalLines.OPENING)) {
            output.write(Report.fromJson(json));
            return Main.DONE;
        }
        JsonNode fields = Json.parse(json, file.toString());
        if (fields.has("changes")) {
            output.write(ComparisonReport.fromJson(json));
        } else if (fields.has("steps")) {
            output.write(new TrainingReport(TrainingSnapshot.fromJson(json)));
        } else {
            output.write(Json.readVersioned(json, Report.FORMAT_VERSION, Report.class, file.toString()));
        }
        return Main.DONE;
    }

    private static TrainingSnapshot training(Path file) {
        String json = TextFiles.read(file);
        if (!Json.parse(json, file.toString()).has("steps")) {
            throw new IllegalArgumentException(
                    file
                            + " is not a training snapshot, and only those are shown together; for reports, use compare or history");
        }
        return TrainingSnapshot.fromJson(json);
    }
}
