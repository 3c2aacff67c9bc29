package dev.tensorgauge.run;

import dev.tensorgauge.internal.StatusLine;
import dev.tensorgauge.internal.Units;
import dev.tensorgauge.report.Report;
import dev.tensorgauge.report.Result;

/** Prints a run's progress. */
final class ProgressPrinter implements RunListener {
    private final StatusLine line;
    private int total;
    private int completed;

    ProgressPrinter(StatusLine line) {
        this.line = line;
    }

    @Override
    public void runStarted(int benchmarks) {
        total = benchmarks;
        completed = 0;
    }

    @Override
    public void progressed(Progress progress) {
        long seconds = progress.timeLeft().toSeconds();
        line.update(
                progress.fraction(),
                Units.format("%d:%02d left, %s %s", seconds / 60, seconds % 60, progress.phase(), progress.label()));
    }

    @Override
    public void benchmarkCompleted(Result result) {
        completed++;
        // The report, or the error that ends the run, gives the reasons for the others.
        if (result.isOk()) {
            line.println("[" + completed + (completed > total ? "" : "/" + total) + "] " + result);
        } else {
            line.clear();
        }
    }

    @Override
    public void runCompleted(Report report) {
        line.clear();
    }
}
