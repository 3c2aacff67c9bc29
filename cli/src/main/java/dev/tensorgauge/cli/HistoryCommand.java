package dev.tensorgauge.cli;

import dev.tensorgauge.report.History;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code tensorgauge history}. */
@Command(
        name = "history",
        description = "Chart many saved reports, and name the commits at which a figure changed.",
        footerHeading = "%nExample:%n",
        footer = "  tensorgauge history reports -o history.html")
final class HistoryCommand implements Callable<Integer> {
    @Parameters(paramLabel = "FOLDER", description = "A folder of reports that were saved as JSON.")
    Path folder = Path.of("");

    @Mixin
    Output output = new Output();

    @Override
    public Integer call() {
        String format = output.check().name();
        History history = History.load(folder);
        output.emit(history.format(format), history::toString);
        return Main.DONE;
    }
}
