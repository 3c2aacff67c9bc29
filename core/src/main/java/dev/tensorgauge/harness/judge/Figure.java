package dev.tensorgauge.harness.judge;

import static java.util.Objects.requireNonNullElse;

import dev.tensorgauge.harness.plan.GatedFigures;
import dev.tensorgauge.profile.GenerateTimes;
import dev.tensorgauge.profile.LatencyStats;
import dev.tensorgauge.report.Change;
import dev.tensorgauge.report.Latency;
import dev.tensorgauge.report.Memory;
import dev.tensorgauge.report.Result;
import dev.tensorgauge.report.Verdict;
import dev.tensorgauge.stats.Interval;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.DoubleToLongFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One figure of a call, as a gate compares it.
 *
 * @param advisory whether it counts only when it is shown to be worse
 */
public record Figure(String name, double threshold, boolean advisory) {
    // A JVM's own threads allocate a little all the time, and a few more bytes in a call are no regression.
    private static final double LEAST_BYTES = 1024;
    private static final double BACKGROUND_BYTES_PER_MS = 1024;

    /**
     * The figures to compare in these rows: those that the user named, and the usual ones that all the rows have.
     *
     * @param callsFor how many calls a row needs for a percentile
     */
    public static List<Figure> of(GatedFigures gated, List<Result> rows, DoubleToLongFunction callsFor) {
        long calls = rows.stream()
                .mapToLong(row -> requireNonNullElse(row.iterations(), 0L))
                .min()
                .orElse(0);
        Map<String, Figure> figures = new LinkedHashMap<>();
        for (String given : gated.names()) {
            String name = !given.equals(GatedFigures.TAIL) ? given : calls >= callsFor.applyAsLong(99) ? "p99" : "p95";
            Figure figure = new Figure(name, gated.thresholdOf(given), gated.isAdvisory(given));
            if (!figure.advisory || rows.stream().allMatch(row -> figure.valueIn(row, callsFor) != null)) {
                figures.merge(name, figure, (usual, named) -> named.advisory ? usual : named);
            }
        }
        return List.copyOf(figures.values());
    }

    /** In one pair of a live gate, a percentile needs one call beyond it; the interval comes from the pairs. */
    static long callsInAPair(double percentile) {
        return Math.round(100 / (100 - percentile));
    }

    /** The calls that a pair must make for the percentiles that the user named. */
    public static long callsNeeded(GatedFigures gated) {
        return gated.names().stream()
                .filter(name -> !gated.isAdvisory(name))
                .map(name -> name.equals(GatedFigures.TAIL) ? "p95" : name)
                .filter(GatedFigures::isPercentile)
                .mapToLong(name -> callsInAPair(percentileOf(name)))
                .max()
                .orElse(1);
    }

    private static double percentileOf(String name) {
        return Double.parseDouble(name.substring(1));
    }

    public boolean isMedian() {
        return name.equals(Change.LATENCY);
    }

    /** Milliseconds or bytes; null if it was not measured, or from too few calls. */
    @Nullable
    Double valueIn(Result row, DoubleToLongFunction callsFor) {
        Optional<GenerateTimes> tokens = Optional.ofNullable(row.generate());
        Function<LatencyStats, Double> median = stats -> stats.median().toNanos() / 1e6;
        Optional<Double> value =
                switch (name) {
                    case Change.MEAN -> Optional.ofNullable(row.latencyMs()).map(Latency::mean);
                    case Change.ALLOCATION -> Optional.ofNullable(row.memory()).map(Memory::heapAllocatedBytesPerCall);
                    case Change.TIME_TO_FIRST_TOKEN ->
                        tokens.map(GenerateTimes::timeToFirstToken).map(median);
                    case Change.TIME_PER_TOKEN ->
                        tokens.map(GenerateTimes::timePerOutputToken).map(median);
                    default ->
                        row.percentileMs(percentileOf(name)).stream()
                                .boxed()
                                .filter(any -> requireNonNullElse(row.iterations(), 0L)
                                        >= callsFor.applyAsLong(percentileOf(name)))
                                .findFirst();
                };
        return value.orElse(null);
    }

    /** The candidate's value over the baseline's, where neither counts as less than can be told from nothing. */
    double logRatio(double baseline, double candidate, Result baselineRow) {
        double callMs =
                baselineRow.latencyMs() == null ? 0 : baselineRow.latencyMs().mean();
        double least = name.equals(Change.ALLOCATION) ? Math.max(LEAST_BYTES, BACKGROUND_BYTES_PER_MS * callMs) : 1e-6;
        return Math.log(Math.max(least, candidate) / Math.max(least, baseline));
    }

    /** More bytes are worse, where more time is slower. */
    Verdict inItsWords(Verdict ofTimes) {
        if (!name.equals(Change.ALLOCATION)) {
            return ofTimes;
        }
        return ofTimes == Verdict.SLOWER ? Verdict.WORSE : ofTimes == Verdict.FASTER ? Verdict.BETTER : ofTimes;
    }

    Change missing(String row) {
        return new Change(row, name, null, null, null, Interval.UNBOUNDED, Verdict.MISSING, null, List.of(), advisory);
    }
}
