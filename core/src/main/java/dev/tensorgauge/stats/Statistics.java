package dev.tensorgauge.stats;

import dev.tensorgauge.internal.Require;
import java.util.Arrays;

/** Plain descriptive statistics. */
public final class Statistics {
    private Statistics() {}

    public static double mean(double[] values) {
        return Arrays.stream(values).average().orElse(Double.NaN);
    }

    /** The sample variance; NaN for fewer than two values. */
    public static double variance(double[] values) {
        double mean = mean(values);
        return values.length < 2
                ? Double.NaN
                : Arrays.stream(values).map(x -> (x - mean) * (x - mean)).sum() / (values.length - 1);
    }

    public static double median(double[] values) {
        return percentile(sorted(values), 50);
    }

    /** Interpolates between the two nearest of the ascending values, as NumPy does by default. */
    public static double percentile(double[] ascending, double percentile) {
        double position = Require.percentile(percentile) / 100 * (ascending.length - 1);
        int below = (int) position;
        int above = Math.min(below + 1, ascending.length - 1);
        return ascending[below] + (position - below) * (ascending[above] - ascending[below]);
    }

    public static double[] sorted(double[] values) {
        double[] copy = values.clone();
        Arrays.sort(copy);
        return copy;
    }
}
