package dev.tensorgauge.harness.judge;

import static java.util.Objects.requireNonNull;

import dev.tensorgauge.harness.plan.Outcome;
import dev.tensorgauge.report.Latency;
import dev.tensorgauge.report.Relative;
import dev.tensorgauge.report.Result;
import dev.tensorgauge.report.Verdict;
import dev.tensorgauge.stats.Interval;
import dev.tensorgauge.stats.Intervals;
import dev.tensorgauge.stats.Statistics;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * How many times as fast one row is as another. Every table, verdict and choice of a sweep takes it from here.
 *
 * @param log the logarithm of the other's median time over this one's
 * @param margin of its 95% interval, on the same scale
 */
record SpeedRatio(double log, double margin, boolean paired) {
    private static final double NORMAL_QUANTILE = 1.96;
    private static final int LEAST_ROUNDS = 3;
    private static final int FORKS_THAT_SHOW_THEIR_BIAS = 5;

    // Two instances of one model differ in layout and in compiled code. No round can see that, so it is allowed for.
    private static final double INSTANCE_BIAS = 0.0125;

    // What a median varies by between moments that are seconds apart, as between stored reports.
    private static final double UNPAIRED_VARIATION = 0.10;

    /** Empty unless both have a time that is not in doubt. */
    static Optional<SpeedRatio> of(Outcome row, Outcome other) {
        if (!(row instanceof Outcome.Measured own
                && other instanceof Outcome.Measured theirs
                && hasTime(row)
                && hasTime(other))) {
            return Optional.empty();
        }
        List<double[]> meetings = Stream.concat(roundsAgainst(own, theirs), roundsAsReference(own, theirs))
                .filter(rounds -> rounds.length >= LEAST_ROUNDS)
                .toList();
        return Optional.of(meetings.isEmpty() ? unpaired(own, theirs) : paired(meetings));
    }

    private static boolean hasTime(Outcome outcome) {
        Result row = outcome.row();
        return row.isOk()
                && row.latencyMs() != null
                && row.latencyMs().p50() > 0
                && row.doubts().isEmpty();
    }

    /** The meetings in which the other took part, as the reference or as a row of its own. */
    private static Stream<double[]> roundsAgainst(Outcome.Measured own, Outcome.Measured theirs) {
        return own.circumstances().meetings().stream()
                .flatMap(meeting -> theirs.key().equals(meeting.reference())
                        ? Stream.of(ofTimedRounds(meeting.referenceNanos(), meeting.nanos()))
                        : theirs.circumstances().meetings().stream()
                                .filter(same -> same.id().equals(meeting.id())
                                        && !own.key().equals(same.reference()))
                                .map(same -> ofTimedRounds(same.nanos(), meeting.nanos())));
    }

    /** The other's meetings in which this row was the reference, which it may have been as a guest. */
    private static Stream<double[]> roundsAsReference(Outcome.Measured own, Outcome.Measured theirs) {
        return theirs.circumstances().meetings().stream()
                .filter(meeting -> own.key().equals(meeting.reference()))
                .map(meeting -> ofTimedRounds(meeting.nanos(), meeting.referenceNanos()));
    }

    /** A turn in which no call completed has no time, and its round tells nothing. */
    private static double[] ofTimedRounds(List<Double> over, List<Double> under) {
        double[] all = logRatios(over, under);
        return IntStream.range(0, all.length)
                .filter(round -> over.get(round) > 0 && under.get(round) > 0)
                .mapToDouble(round -> all[round])
                .toArray();
    }

    /** For each round that both played. */
    static double[] logRatios(List<Double> over, List<Double> under) {
        return IntStream.range(0, Math.min(over.size(), under.size()))
                .mapToDouble(round -> Math.log(Math.max(1, over.get(round)) / Math.max(1, under.get(round))))
                .toArray();
    }

    /** Each meeting is one pair of instances. Enough of them show their own bias, and fewer are given the allowance. */
    private static SpeedRatio paired(List<double[]> meetings) {
        double[] medians = meetings.stream().mapToDouble(Statistics::median).toArray();
        double within = meetings.stream()
                .mapToDouble(rounds -> Math.pow(marginOfMedian(rounds), 2))
                .average()
                .orElseThrow();
        double allowed = within + 2 * Math.pow(NORMAL_QUANTILE * INSTANCE_BIAS, 2);
        double seen = medians.length < 2 ? 0 : NORMAL_QUANTILE * NORMAL_QUANTILE * Statistics.variance(medians);
        double margin = medians.length >= FORKS_THAT_SHOW_THEIR_BIAS
                ? Intervals.ofIndependentMean(medians).halfWidth()
                : Math.sqrt(Math.max(allowed, seen) / medians.length);
        return new SpeedRatio(Statistics.mean(medians), margin, true);
    }

    private static double marginOfMedian(double[] rounds) {
        double byRank = Intervals.ofPercentile(rounds, 50).halfWidth();
        return Double.isFinite(byRank)
                ? byRank
                : Intervals.ofIndependentMean(rounds).halfWidth();
    }

    private static SpeedRatio unpaired(Outcome.Measured own, Outcome.Measured theirs) {
        Result row = own.row();
        Result other = theirs.row();
        double variance =
                Math.pow(variation(own), 2) + Math.pow(variation(theirs), 2) + ownVariance(row) + ownVariance(other);
        double log = Math.log(requireNonNull(other.latencyMs()).p50()
                / requireNonNull(row.latencyMs()).p50());
        double margin = NORMAL_QUANTILE * Math.sqrt(variance);
        // So few calls may all have been cold or disturbed, and their range says nothing of that.
        return new SpeedRatio(
                log, boundsItsMedian(row) && boundsItsMedian(other) ? margin : Math.max(margin, Math.abs(log)), false);
    }

    private static boolean boundsItsMedian(Result row) {
        return requireNonNull(row.iterations()) >= Intervals.samplesToBound(50);
    }

    /** A row that lost half its processor time may have taken twice as long for that alone. */
    private static double variation(Outcome.Measured row) {
        return UNPAIRED_VARIATION
                - Math.log1p(-Math.min(0.99, row.circumstances().shareLost()));
    }

    private static double ownVariance(Result row) {
        Latency latency = requireNonNull(row.latencyMs());
        double halfWidth =
                Math.min(requireNonNull(row.confidence()).medianMs().halfWidth(), (latency.max() - latency.min()) / 2);
        return Math.pow(Math.log1p(halfWidth / latency.p50()) / NORMAL_QUANTILE, 2);
    }

    /** Over several shapes. The instances are the same in all, so their errors don't average out. */
    static Optional<SpeedRatio> meanOf(List<SpeedRatio> ratios) {
        return ratios.isEmpty()
                ? Optional.empty()
                : Optional.of(new SpeedRatio(
                        ratios.stream().mapToDouble(SpeedRatio::log).average().orElseThrow(),
                        ratios.stream()
                                .mapToDouble(SpeedRatio::margin)
                                .average()
                                .orElseThrow(),
                        ratios.stream().allMatch(SpeedRatio::paired)));
    }

    /** The live gate's rule. */
    Verdict verdict(double threshold) {
        return Verdict.ofTimes(new Interval(-log - margin, -log + margin).map(Math::exp), threshold);
    }

    Relative against(int referenceRow, double threshold) {
        return new Relative(
                referenceRow,
                Math.exp(log),
                Math.exp(log - margin),
                Math.exp(log + margin),
                verdict(threshold),
                paired);
    }
}
