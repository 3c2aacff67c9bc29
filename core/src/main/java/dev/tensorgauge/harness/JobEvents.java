package dev.tensorgauge.harness;

import dev.tensorgauge.report.Result;
import org.jspecify.annotations.Nullable;

/** What a job tells as it goes, in this JVM or from a fork. Cases are counted as in the job. */
interface JobEvents {
    void started(int index);

    void progressed(String phase, long leftNanos);

    /** The cause is the exception behind a failed row, as far as it is at hand. */
    void completed(int index, Result result, @Nullable Failure cause);
}
