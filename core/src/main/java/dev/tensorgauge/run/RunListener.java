package dev.tensorgauge.run;

import dev.tensorgauge.internal.StatusLine;
import dev.tensorgauge.report.Report;
import dev.tensorgauge.report.Result;
import java.time.Duration;

/** Hears how a benchmark or a suite is getting on, between timed calls. One that throws does not stop the run. */
public interface RunListener {
    default void runStarted(int benchmarks) {}

    /** Told once of each row. Rows that take turns all start before any of them completes. */
    default void benchmarkStarted(String label) {}

    default void progressed(Progress progress) {}

    /** A row has ended, whatever its status. Accuracy, scores and relative speed come later, in the report. */
    default void benchmarkCompleted(Result result) {}

    default void runCompleted(Report report) {}

    /** Shows a bar with the time left if standard error is a terminal, and plain lines there if it isn't. */
    static RunListener progressOnStandardError() {
        return new ProgressPrinter(StatusLine.onStandardError());
    }

    /**
     * Where a run stands.
     *
     * @param fraction of the whole run, from 0 to 1
     * @param timeLeft an estimate for the whole run
     */
    record Progress(String label, String phase, double fraction, Duration timeLeft) {}
}
