package dev.tensorgauge.stats;

import java.util.function.DoubleUnaryOperator;
import org.jspecify.annotations.Nullable;

/** A 95% confidence interval. An end is null where the samples can't bound it. */
public record Interval(@Nullable Double low, @Nullable Double high) {
    public static final Interval UNBOUNDED = new Interval(null, null);

    public boolean contains(double value) {
        return (low == null || low <= value) && (high == null || value <= high);
    }

    /** Half the width; infinite if an end is open. */
    public double halfWidth() {
        return low == null || high == null ? Double.POSITIVE_INFINITY : (high - low) / 2;
    }

    /** The interval of a quantity that rises with this one. */
    public Interval map(DoubleUnaryOperator rising) {
        return new Interval(
                low == null ? null : rising.applyAsDouble(low), high == null ? null : rising.applyAsDouble(high));
    }

    /** The interval of {@code numerator / x}, for a positive x in this one. */
    public Interval dividing(double numerator) {
        return new Interval(
                high == null || high <= 0 ? null : numerator / high, low == null || low <= 0 ? null : numerator / low);
    }
}
