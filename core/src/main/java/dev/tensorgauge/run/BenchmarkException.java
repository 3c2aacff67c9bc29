package dev.tensorgauge.run;

import dev.tensorgauge.report.Report;
import org.jspecify.annotations.Nullable;

/** No row of a run succeeded. The cause is the first failure, if it happened in this JVM. */
public final class BenchmarkException extends RuntimeException {
    private final transient Report report;

    public BenchmarkException(String message, @Nullable Throwable cause, Report report) {
        super(message, cause);
        this.report = report;
    }

    /** Every row, with its reason. */
    public Report report() {
        return report;
    }
}
