package dev.tensorgauge.cli;

import dev.tensorgauge.report.Report;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code tensorgauge report}. */
@Command(
        name = "report",
        description = "Show a saved report in another format.",
        footerHeading = "%nExample:%n",
        footer = "  tensorgauge report run.json -f text")
final class ReportCommand implements Callable<Integer> {
    @Parameters(paramLabel = "FILE.json", description = "A report that bench or suite saved.")
    Path file = Path.of("");

    @Mixin
    Output output = new Output();

    @Override
    public Integer call() {
        output.write(Report.load(file));
        return Main.DONE;
    }
}
