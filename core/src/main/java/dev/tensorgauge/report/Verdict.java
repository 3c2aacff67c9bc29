package dev.tensorgauge.report;

import dev.tensorgauge.stats.Interval;
import java.util.Locale;
import java.util.Objects;

/** What a comparison found of the candidate, against the baseline. */
public enum Verdict {
    FASTER,
    SLOWER,
    /** Less memory, or more accuracy. */
    BETTER,
    /** More memory, less accuracy, or requests that are no longer served. */
    WORSE,
    /** Within the threshold. */
    SAME,
    INCONCLUSIVE,
    /** The baseline has this figure and the candidate doesn't. */
    MISSING;

    /** Judges a ratio of times: only an interval wholly beyond the threshold, or wholly within it, decides. */
    public static Verdict ofTimes(Interval ratio, double threshold) {
        double low = Objects.requireNonNullElse(ratio.low(), 0.0);
        double high = Objects.requireNonNullElse(ratio.high(), Double.POSITIVE_INFINITY);
        double upper = 1 + threshold;
        if (low > upper || high < 1 / upper) {
            return low > upper ? SLOWER : FASTER;
        }
        return low >= 1 / upper && high <= upper ? SAME : INCONCLUSIVE;
    }

    public boolean isRegression() {
        return this == SLOWER || this == WORSE;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
