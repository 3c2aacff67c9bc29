package dev.tensorgauge.harness.judge;

import static java.util.Objects.requireNonNullElse;

import dev.tensorgauge.harness.plan.GatedFigures;
import dev.tensorgauge.internal.StudentT;
import dev.tensorgauge.report.Change;
import dev.tensorgauge.report.Confidence;
import dev.tensorgauge.report.Latency;
import dev.tensorgauge.report.Result;
import dev.tensorgauge.report.Verdict;
import dev.tensorgauge.stats.Interval;
import dev.tensorgauge.stats.Intervals;
import java.util.List;
import java.util.Map;

/** Compares the figures of a call, other than the median, between rows of two stored reports. */
public final class StoredFigures {
    // A tail moves more from run to run than a median does.
    private static final double TAIL_VARIES_MORE = 2;

    // Stands for a normal distribution, for a variation that is stated rather than estimated.
    private static final double KNOWN = 1e6;

    private StoredFigures() {}

    /** All but the median, which the caller compares. */
    public static List<Figure> of(GatedFigures gated, Result old, Result now) {
        return Figure.of(gated, List.of(old, now), Intervals::samplesToBound).stream()
                .filter(figure -> !figure.isMedian())
                .toList();
    }

    /** {@code tail} is the chance of a false alarm that this figure is allowed. */
    public static Change compare(String row, Figure figure, Result old, Result now, double runVariation, double tail) {
        Double before = figure.valueIn(old, Intervals::samplesToBound);
        Double after = figure.valueIn(now, Intervals::samplesToBound);
        if (before == null || after == null) {
            return figure.missing(row);
        }
        double variance = variance(figure, old, before, runVariation) + variance(figure, now, after, runVariation);
        double margin = StudentT.quantile(1 - tail, KNOWN) * Math.sqrt(variance);
        double logRatio = figure.logRatio(before, after, old);
        Interval interval = new Interval(logRatio - margin, logRatio + margin).map(Math::exp);
        Verdict verdict = figure.inItsWords(verdict(Math.exp(logRatio), interval, figure.threshold()));
        return new Change(
                row,
                figure.name(),
                before,
                after,
                Math.exp(logRatio),
                interval,
                verdict,
                null,
                List.of(),
                figure.advisory());
    }

    /** Of the figure's logarithm: that between runs, and that of the row's own calls where its interval tells it. */
    private static double variance(Figure figure, Result row, double value, double runVariation) {
        boolean isTail = GatedFigures.isPercentile(figure.name());
        Confidence confidence = row.confidence();
        Interval own = Interval.UNBOUNDED;
        if (confidence != null && figure.name().equals(Change.MEAN)) {
            own = confidence.meanMs();
        } else if (isTail
                && row.samples() != null
                && row.samples().durationNanos().isEmpty()) {
            Map<String, Interval> stored =
                    confidence == null ? Map.of() : Map.of("p95", confidence.p95Ms(), "p99", confidence.p99Ms());
            own = stored.getOrDefault(figure.name(), own);
        } else if (isTail && row.samples() != null) {
            own = Intervals.ofPercentile(
                    row.samples().durationsMs(),
                    Double.parseDouble(figure.name().substring(1)));
        }
        // An end that is open, or below the fastest call, is taken at the row's slowest or fastest call.
        Latency calls = row.latencyMs();
        double spread = calls == null || value <= 0 || !(isTail || figure.name().equals(Change.MEAN))
                ? 0
                : Math.log(Math.min(calls.max(), requireNonNullElse(own.high(), calls.max()))
                                / Math.max(Math.max(1e-6, calls.min()), requireNonNullElse(own.low(), 0.0)))
                        / 4;
        return Math.pow(isTail ? TAIL_VARIES_MORE * runVariation : runVariation, 2) + spread * spread;
    }

    /** The same unless the measured change is beyond the threshold; then slower or faster if the interval is too. */
    public static Verdict verdict(double ratio, Interval interval, double threshold) {
        Verdict strict = Verdict.ofTimes(interval, threshold);
        if (strict == Verdict.SLOWER || strict == Verdict.FASTER) {
            return strict;
        }
        return Verdict.ofTimes(new Interval(ratio, ratio), threshold) == Verdict.SAME
                ? Verdict.SAME
                : Verdict.INCONCLUSIVE;
    }
}
