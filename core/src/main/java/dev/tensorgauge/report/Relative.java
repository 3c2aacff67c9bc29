package dev.tensorgauge.report;

import static java.util.Objects.requireNonNull;

import dev.tensorgauge.internal.Units;

/**
 * A row's speed beside the reference's row of the same shape and load. The reference is the run's first model, at its
 * first variant.
 *
 * @param referenceRow counted from 0 among the report's results
 * @param speed the reference's median time over this row's, so that above 1 is faster
 * @param low the lower end of the speed's 95% interval
 * @param verdict faster or slower if the whole interval is beyond the run's threshold, and same if it is all within it
 * @param paired whether the two took turns; if not, the interval allows for the machine having changed between them
 */
public record Relative(int referenceRow, double speed, double low, double high, Verdict verdict, boolean paired) {
    public Relative {
        requireNonNull(verdict);
    }

    /** Such as "1.10x (1.06-1.14)". */
    @Override
    public String toString() {
        return Units.number(speed) + "x (" + Units.number(low) + "-" + Units.number(high) + ")";
    }
}
