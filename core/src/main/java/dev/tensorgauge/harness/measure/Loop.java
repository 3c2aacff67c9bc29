package dev.tensorgauge.harness.measure;

import dev.tensorgauge.report.Serving;
import dev.tensorgauge.report.TrafficStats;
import java.util.List;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** Makes a row's measured calls, in one turn or in many. */
sealed interface Loop permits ClosedLoop, LoadLoop {
    /**
     * What it has gathered.
     *
     * @param outOfTime whether the time budget cut it short
     */
    record Measurement(
            SampleLog log,
            @Nullable Long allocatedBytes,
            boolean throttled,
            boolean outOfTime,
            List<String> warnings,
            @Nullable TrafficStats traffic,
            Serving serving) {}

    /** Tells {@code nanosLeft} of the whole measurement, between calls. */
    Turn.Times take(Turn turn, LongConsumer nanosLeft) throws Exception;

    /** The calls so far, whether or not they succeeded. */
    long calls();

    /** A count that rises by the time that its callers, on average, had no processor. Asked on the worker's thread. */
    long nanosWaitingToRun();

    Measurement measurement();
}
