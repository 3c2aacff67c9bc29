package dev.tensorgauge.report;

import dev.tensorgauge.internal.Units;
import dev.tensorgauge.stats.Interval;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One figure of one row, compared.
 *
 * @param ratio the candidate over the baseline
 * @param smallestVisibleSlowdown the least rise, as a fraction, that the interval's width would have let it call one
 * @param pairRatios the ratio in each fresh pair of a live comparison
 * @param advisory whether it counts towards the comparison's verdict only if it is shown to be worse
 */
public record Change(
        String row,
        String figure,
        @Nullable Double baseline,
        @Nullable Double candidate,
        @Nullable Double ratio,
        Interval interval,
        Verdict verdict,
        @Nullable Double smallestVisibleSlowdown,
        List<Double> pairRatios,
        boolean advisory) {
    public static final String LATENCY = "p50";
    public static final String MEAN = "mean";
    public static final String ALLOCATION = "allocation";
    public static final String TIME_TO_FIRST_TOKEN = "ttft";
    public static final String TIME_PER_TOKEN = "tpot";
    public static final String OUTPUTS = "outputs";
    public static final String WEIGHTS = "weights";
    public static final String PEAK_RSS = "peak RSS";
    public static final String ACCURACY_LOSS = "loss";
    public static final String STATUS = "status";

    /** What stands before the name of a metric, as in "quality.spearman". */
    public static final String QUALITY = "quality.";

    public Change {
        Stream.of(row, figure, interval, verdict).forEach(Objects::requireNonNull);
        pairRatios = List.copyOf(pairRatios);
    }

    /** A figure that counts whatever its verdict. */
    public Change(
            String row,
            String figure,
            @Nullable Double baseline,
            @Nullable Double candidate,
            @Nullable Double ratio,
            Interval interval,
            Verdict verdict,
            @Nullable Double smallestVisibleSlowdown,
            List<Double> pairRatios) {
        this(row, figure, baseline, candidate, ratio, interval, verdict, smallestVisibleSlowdown, pairRatios, false);
    }

    boolean counts() {
        return !advisory || verdict.isRegression();
    }

    /** For an interval of a ratio that is symmetric on the log scale; null if it is open. */
    public static @Nullable Double smallestSlowdown(Interval ratio, double threshold) {
        return ratio.low() == null || ratio.high() == null
                ? null
                : (1 + threshold) * Math.sqrt(ratio.high() / ratio.low()) - 1;
    }

    @Nullable
    String show(@Nullable Double value) {
        return value == null ? null : show(figure, value);
    }

    static String show(String figure, double value) {
        return switch (figure) {
            case ALLOCATION, WEIGHTS, PEAK_RSS -> Units.bytes(value);
            case ACCURACY_LOSS, OUTPUTS -> Units.format("%.3f%%", 100 * value);
            default -> figure.startsWith(QUALITY) ? Units.format("%.4f", value) : Units.millis(value);
        };
    }
}
