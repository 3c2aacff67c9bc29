package dev.tensorgauge.monitor;

import java.util.Arrays;

/** How long a lap has lately taken, and from what length on it stands out. Not thread-safe. */
final class UsualLap {
    private static final int FIRST_LAPS = 16;
    private static final int LAPS = 64;
    private static final long LEAST_DELAY_NANOS = 2_000_000;
    // Four standard deviations, in interquartile ranges. On a log scale, since batches of texts vary by factors.
    private static final double RANGES = 3;

    private final long[] latest = new long[LAPS];
    private long count;
    private long median;
    private long limit = Long.MAX_VALUE;

    void add(long nanos) {
        latest[(int) (count++ % LAPS)] = nanos;
        if (count == FIRST_LAPS || count == 2 * FIRST_LAPS || count % LAPS == 0) {
            long[] sorted = Arrays.copyOf(latest, (int) Math.min(count, LAPS));
            Arrays.sort(sorted);
            median = sorted[sorted.length / 2];
            double spread = (sorted[3 * sorted.length / 4 - 1] + 1.0) / (sorted[sorted.length / 4] + 1.0);
            limit = Math.max(median + LEAST_DELAY_NANOS, (long) (median * Math.max(2, Math.pow(spread, RANGES))));
        }
    }

    /** For a run that has changed its pace. */
    void forget() {
        count = 0;
        limit = Long.MAX_VALUE;
    }

    boolean isKnown() {
        return count >= FIRST_LAPS;
    }

    boolean standsOut(long nanos) {
        return nanos > limit;
    }

    long nanos() {
        return median;
    }
}
