package dev.tensorgauge.monitor;

import dev.tensorgauge.stats.LineFit;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.Locale;
import java.util.stream.IntStream;

/** Which way a series is going. */
public enum Trend {
    RISING,
    FALLING,
    STABLE,
    /** Its latest value is NaN or infinite. */
    NON_FINITE;

    private static final double LEAST_CHANGE = 0.05;
    private static final double LEAST_STANDARD_ERRORS = 3;
    private static final int LEAST_FOR_A_BREAKOUT = 12;

    /**
     * Fits a line to the finite values. They are stable if its change from first to last is under 5% of their mean
     * magnitude, or is within their noise: under their scatter about the line, or under three standard errors. A series
     * whose last values have shot far out of its earlier range is going that way, whatever the line says.
     */
    public static Trend of(double... series) {
        if (series.length > 0 && !Double.isFinite(series[series.length - 1])) {
            return NON_FINITE;
        }
        double[] values = Arrays.stream(series).filter(Double::isFinite).toArray();
        double size = Arrays.stream(values)
                .map(value -> Math.abs(value) / values.length)
                .sum();
        if (values.length < 2 || size == 0) {
            return STABLE;
        }
        Trend breakout = breakout(values);
        if (breakout != STABLE) {
            return breakout;
        }
        double count = values.length;
        LineFit fit = LineFit.of(
                IntStream.range(0, values.length).asDoubleStream().toArray(),
                Arrays.stream(values).map(value -> value / size).toArray());
        double change = Math.abs(fit.slope()) * (count - 1);
        double scatter = fit.slopeError() * Math.sqrt(count * (count * count - 1) / 12);
        boolean noise = values.length > 2
                && (change < scatter || Math.abs(fit.slope()) < LEAST_STANDARD_ERRORS * fit.slopeError());
        return change < LEAST_CHANGE || noise ? STABLE : fit.slope() > 0 ? RISING : FALLING;
    }

    private static Trend breakout(double[] values) {
        if (values.length < LEAST_FOR_A_BREAKOUT) {
            return STABLE;
        }
        DoubleSummaryStatistics before =
                Arrays.stream(values, 0, values.length * 3 / 4).summaryStatistics();
        DoubleSummaryStatistics last =
                Arrays.stream(values, values.length - 3, values.length).summaryStatistics();
        double margin = Math.max(before.getMax() - before.getMin(), LEAST_CHANGE * Math.abs(before.getAverage()));
        return last.getMin() > before.getMax() + margin
                ? RISING
                : last.getMax() < before.getMin() - margin ? FALLING : STABLE;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
