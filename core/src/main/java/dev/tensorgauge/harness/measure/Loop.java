package dev.tensorgauge.harness.measure;

import dev.tensorgauge.harness.plan.Row;
import java.util.function.LongConsumer;

/** Makes a row's measured calls, in one turn or in many. */
sealed interface Loop permits ClosedLoop, LoadLoop {
    /** Tells {@code nanosLeft} of the whole measurement, between calls. */
    Turn.Times take(Turn turn, LongConsumer nanosLeft) throws Exception;

    /** The calls so far, whether or not they succeeded. */
    long calls();

    /** A count that rises by the time that its callers, on average, had no processor. Asked on the worker's thread. */
    long nanosWaitingToRun();

    Tally tally();

    /** Adds what only this kind of loop knows. Throws if its calls all failed. */
    void report(Row row);
}
