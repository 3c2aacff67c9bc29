package dev.tensorgauge.harness.measure;

/**
 * One stretch of a row's measurement.
 *
 * @param calls the most to measure
 * @param settles whether some calls come first that are left out, to fill the caches that another row has emptied
 * @param pastItsRule whether to go on, up to the cap, although the median is known well enough
 */
public record Turn(long calls, boolean settles, boolean pastItsRule) {
    /** The whole measurement at once. */
    public static final Turn WHOLE = new Turn(Long.MAX_VALUE, false, false);

    /**
     * What a turn, or the warm-up, found.
     *
     * @param medianNanos of its latest calls; 0 if none completed
     * @param nanosPerCall its length over its calls, for sizing the next; 0 if it made none
     * @param leastNanos the shortest turn in which this row's figures are true
     * @param wantsMore whether the row's own rule asks for more calls
     * @param mayGoOn whether it could take another turn for the others' sake
     */
    public record Times(double medianNanos, double nanosPerCall, long leastNanos, boolean wantsMore, boolean mayGoOn) {
        Times lastingAtLeast(long nanos) {
            return new Times(medianNanos, nanosPerCall, Math.max(nanos, leastNanos), wantsMore, mayGoOn);
        }
    }
}
