package dev.tensorgauge;

import dev.tensorgauge.harness.judge.Figure;
import dev.tensorgauge.harness.judge.StoredFigures;
import dev.tensorgauge.harness.judge.StoredQuality;
import dev.tensorgauge.harness.plan.GatedFigures;
import dev.tensorgauge.internal.Require;
import dev.tensorgauge.internal.StudentT;
import dev.tensorgauge.internal.Units;
import dev.tensorgauge.report.Accuracy;
import dev.tensorgauge.report.Change;
import dev.tensorgauge.report.ComparisonReport;
import dev.tensorgauge.report.Latency;
import dev.tensorgauge.report.Memory;
import dev.tensorgauge.report.Provenance;
import dev.tensorgauge.report.Report;
import dev.tensorgauge.report.Result;
import dev.tensorgauge.report.Status;
import dev.tensorgauge.report.TrafficStats;
import dev.tensorgauge.report.Verdict;
import dev.tensorgauge.stats.Interval;
import dev.tensorgauge.stats.Statistics;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Compares a saved report with a newer one, in latency, memory, accuracy and quality.
 *
 * <p>Separate runs differ by far more than the calls within one, so the intervals rest on the variation between runs:
 * measured where a row had three forks or more, and otherwise a stated default. They are widened for the number of
 * rows (Bonferroni), so that 95% holds for all together. A row passes as the same unless its measured change is
 * beyond the threshold; it is then slower or faster if the interval bears that out, and inconclusive if not.
 *
 * <p>Beside the median it compares the mean, the tail, allocation, and a generator's time to first token and per token.
 * Those change the verdict only when they are shown to be worse, unless you name them.
 */
public final class BaselineComparison {
    private static final int FORKS_FOR_OWN_VARIATION = 3;
    private static final double RSS_VARIATION = 0.05;

    // Stands for a normal distribution, for a variation that is stated rather than estimated.
    private static final double KNOWN = 1e6;

    private final Report baseline;
    private final Report candidate;
    private GatedFigures figures = GatedFigures.USUAL;
    private double runVariation = 0.10;
    private double accuracyTolerance = 0.001;
    private double qualityTolerance = 0.01;

    BaselineComparison(Report baseline, Report candidate) {
        this.baseline = baseline;
        this.candidate = candidate;
    }

    /** The change in latency or memory that matters, as a fraction; 0.05 by default. */
    public BaselineComparison threshold(double fraction) {
        figures = figures.withThreshold(fraction);
        return this;
    }

    /** The change that matters in one figure, which then counts whatever its verdict. */
    public BaselineComparison threshold(String figure, double fraction) {
        figures = figures.withThreshold(figure, fraction);
        return this;
    }

    /**
     * Compares these figures of a call and no others, each of which counts whatever its verdict: "median", "mean", "tail",
     * a percentile such as "p99", "allocation", "ttft" (time to first token) or "tpot" (time per output token).
     */
    public BaselineComparison figures(String... names) {
        figures = figures.picking(names);
        return this;
    }

    /**
     * The standard deviation of a median between runs, as a fraction of it, for rows with few forks; 0.10 by default.
     */
    public BaselineComparison runVariation(double fraction) {
        runVariation = Require.fraction(fraction, "the variation between runs");
        return this;
    }

    /** How much more accuracy may be lost, in absolute terms; 0.001 by default. */
    public BaselineComparison accuracyTolerance(double loss) {
        accuracyTolerance = Require.fraction(loss, "the accuracy tolerance");
        return this;
    }

    /** The share of a metric on labelled data that may be lost; 0.01 by default. */
    public BaselineComparison qualityTolerance(double fraction) {
        qualityTolerance = Require.fraction(fraction, "the quality tolerance");
        return this;
    }

    public ComparisonReport run() {
        List<Result> before = baseline.results().stream().filter(Result::isOk).toList();
        // A search tries one rate more than once, so rows that share a label are matched in their order.
        Map<String, Deque<Result>> after = new LinkedHashMap<>();
        candidate.results().stream()
                .sorted(Comparator.comparing(row -> !row.isOk()))
                .forEach(row -> after.computeIfAbsent(row.label(), unseen -> new ArrayDeque<>())
                        .add(row));
        boolean oneModel = before.stream().map(Result::model).distinct().count() == 1;
        double tail = 0.025
                / Math.max(
                        1,
                        before.size()
                                + before.stream()
                                        .filter(row -> ownRss(row) != null)
                                        .count());
        Set<String> warnings = new LinkedHashSet<>(
                Comparability.environmentDifferences(baseline.environment(), candidate.environment()));
        baseline.provenance()
                .differences(candidate.provenance())
                .forEach(difference -> warnings.add(difference + ", so not only the code may have moved the figures"));
        List<Change> changes = new ArrayList<>();
        List<Match> matches = new ArrayList<>();
        for (Result old : before) {
            String name = oneModel ? (old.variant() + " " + old.workload()).strip() : old.label();
            Result now = after.getOrDefault(old.label(), new ArrayDeque<>()).poll();
            if (now == null || !now.isOk()) {
                changes.add(change(name, Change.STATUS, null, null, Interval.UNBOUNDED, Verdict.MISSING));
                warnings.add(old.label()
                        + (now == null
                                ? " is not in the new report"
                                : " " + now.status() + " in the new report: " + now.reason()));
                continue;
            }
            if (!Objects.equals(old.compute(), now.compute())) {
                warnings.add("the compute path changed from " + old.compute() + " to " + now.compute());
            }
            TrafficStats served = old.traffic();
            if (served != null
                    && served.isClean()
                    && now.traffic() != null
                    && !now.traffic().isClean()) {
                changes.add(change(
                        name, Change.STATUS, null, null, Interval.UNBOUNDED, service(served, now.traffic(), tail)));
                warnings.add(old.label() + " is now overloaded, or no longer serves every request");
            }
            boolean likeInputs = Comparability.timedLikeInputs(old, now, figures.threshold());
            if (!likeInputs) {
                warnings.add(old.label()
                        + " timed other texts than its baseline; replay the same ones, or store a new baseline");
            }
            Stream.of(old, now)
                    .flatMap(row -> row.doubts().stream())
                    .forEach(doubt -> warnings.add(old.label() + ": " + doubt));
            boolean isSound =
                    likeInputs && old.doubts().isEmpty() && now.doubts().isEmpty();
            if (figures.names().contains(Change.LATENCY)) {
                Change latency = latency(name, old, now, tail);
                changes.add(isSound ? latency : undecided(latency));
            }
            matches.add(new Match(name, old, now, isSound, StoredFigures.of(figures, old, now)));
            memory(name, Change.WEIGHTS, weights(old), weights(now), 0).ifPresent(changes::add);
            peakRss(name, old, now, tail, warnings).ifPresent(rss -> changes.add(likeInputs ? rss : undecided(rss)));
            accuracy(name, old.accuracy(), now.accuracy()).ifPresent(changes::add);
            if (old.quality() != null) {
                changes.addAll(StoredQuality.compare(name, old.quality(), now.quality(), qualityTolerance));
                if (now.quality() != null && !StoredQuality.isOfTheSameData(old.quality(), now.quality())) {
                    warnings.add(
                            "quality was measured on other examples than the baseline's; use the same, or store a new baseline");
                }
            }
        }
        for (Result added : after.values().stream().flatMap(Deque::stream).toList()) {
            if (added.status() == Status.FAILED) {
                changes.add(change(added.label(), Change.STATUS, null, null, Interval.UNBOUNDED, Verdict.MISSING));
                warnings.add(added.label() + " failed in the new report: " + added.reason());
            } else if (added.isOk()) {
                warnings.add(added.label() + " has no baseline");
            }
        }
        changes.addAll(otherFigures(matches));
        String method = Units.format(
                "stored reports; variation between runs from forks, or else taken as %.0f%%; intervals hold for all rows together",
                100 * runVariation);
        return new ComparisonReport(
                "baseline of " + when(baseline),
                "run of " + when(candidate),
                figures.threshold(),
                method,
                changes,
                List.copyOf(warnings));
    }

    private static String when(Report report) {
        Provenance.Commit commit = report.provenance().commit();
        return report.timestamp() + (commit == null ? "" : " at " + commit);
    }

    /** A row of both reports, and its figures other than the median. */
    private record Match(String name, Result old, Result now, boolean isSound, List<Figure> others) {}

    /** Together they have as much chance of a false alarm as the medians have. */
    private List<Change> otherFigures(List<Match> matches) {
        double tail = 0.025
                / matches.stream().mapToInt(match -> match.others().size()).sum();
        return matches.stream()
                .flatMap(match -> match.others().stream()
                        .map(figure -> StoredFigures.compare(
                                match.name(), figure, match.old(), match.now(), runVariation, tail))
                        .map(change -> match.isSound() ? change : undecided(change)))
                .toList();
    }

    /**
     * For a row that served every request and no longer does. A stall of the machine can cause a few timeouts, or tip a
     * row into overload, so only errors count in small numbers.
     */
    private Verdict service(TrafficStats before, TrafficStats after, double tail) {
        long unserved = after.errors() + after.timeouts() + after.rejected();
        double requests = (double) (after.completed() + unserved);
        long counted = unserved > figures.threshold() * requests ? unserved : after.errors();
        // The chance that so many, falling at random on the requests of both runs, would all fall in the new one.
        double chance = Math.pow(requests / (requests + before.completed()), (double) counted);
        return chance < tail ? Verdict.WORSE : Verdict.INCONCLUSIVE;
    }

    /** A row's median, the variance of its logarithm, and the degrees of freedom behind that. */
    private record Estimate(double medianMs, double variance, double freedom) {}

    private Estimate estimate(Result row, Latency latency) {
        List<Double> forks =
                row.confidence() == null ? List.of() : row.confidence().forkMediansMs();
        if (forks.size() > 1 && forks.stream().allMatch(median -> median > 0)) {
            // The median of pooled calls jumps between fast and slow JVMs, by far more than this variance allows.
            double[] logs = forks.stream().mapToDouble(Math::log).toArray();
            double centre = Math.exp(Statistics.mean(logs));
            return logs.length >= FORKS_FOR_OWN_VARIATION
                    ? new Estimate(centre, Statistics.variance(logs) / logs.length, logs.length - 1)
                    : new Estimate(centre, runVariation * runVariation / logs.length, KNOWN);
        }
        double halfWidth = row.confidence() == null
                ? 0
                : Math.min(row.confidence().medianMs().halfWidth(), (latency.max() - latency.min()) / 2);
        return new Estimate(
                latency.p50(), runVariation * runVariation + Math.pow(halfWidth / latency.p50() / 2, 2), KNOWN);
    }

    private Change latency(String name, Result old, Result now, double tail) {
        Latency before = old.latencyMs();
        Latency after = now.latencyMs();
        if (before == null || after == null || !(before.p50() > 0 && after.p50() > 0)) {
            return change(name, Change.LATENCY, null, null, Interval.UNBOUNDED, Verdict.MISSING);
        }
        Estimate a = estimate(old, before);
        Estimate b = estimate(now, after);
        double variance = a.variance() + b.variance();
        double welchFreedom = variance
                * variance
                / (a.variance() * a.variance() / a.freedom() + b.variance() * b.variance() / b.freedom());
        double margin = variance == 0 ? 0 : StudentT.quantile(1 - tail, welchFreedom) * Math.sqrt(variance);
        double ratio = b.medianMs() / a.medianMs();
        Interval interval = around(ratio, margin);
        return change(
                name,
                Change.LATENCY,
                a.medianMs(),
                b.medianMs(),
                interval,
                StoredFigures.verdict(ratio, interval, figures.thresholdOf(Change.LATENCY)));
    }

    private Optional<Change> peakRss(String name, Result old, Result now, double tail, Set<String> warnings) {
        double margin = StudentT.quantile(1 - tail, KNOWN) * RSS_VARIATION * Math.sqrt(2);
        Optional<Change> rss = memory(name, Change.PEAK_RSS, ownRss(old), ownRss(now), margin);
        if (rss.isEmpty()
                || rss.get().verdict() == Verdict.SAME
                || Comparability.earlierRows(baseline, old).equals(Comparability.earlierRows(candidate, now))) {
            return rss;
        }
        warnings.add(
                old.label()
                        + " came after other rows than its baseline did, and a fork's peak RSS covers those; store a new baseline");
        return rss.map(this::undecided);
    }

    private Change undecided(Change found) {
        return found.verdict() == Verdict.MISSING
                ? found
                : new Change(
                        found.row(),
                        found.figure(),
                        found.baseline(),
                        found.candidate(),
                        found.ratio(),
                        found.interval(),
                        Verdict.INCONCLUSIVE,
                        found.smallestVisibleSlowdown(),
                        List.of(),
                        found.advisory());
    }

    private Optional<Change> memory(
            String name, String figure, @Nullable Double before, @Nullable Double after, double margin) {
        if (before == null || before == 0) {
            return Optional.empty();
        }
        if (after == null) {
            return Optional.of(change(name, figure, before, null, Interval.UNBOUNDED, Verdict.MISSING));
        }
        Interval interval = around(after / before, margin);
        return Optional.of(change(name, figure, before, after, interval, memoryVerdict(after / before, interval)));
    }

    private Optional<Change> accuracy(String name, @Nullable Accuracy before, @Nullable Accuracy after) {
        Double was = lossOf(before);
        Double is = lossOf(after);
        if (before == null || was == null) {
            return Optional.empty();
        }
        Verdict verdict;
        if (after != null && after.nonFiniteSamples() > 0) {
            verdict = Verdict.WORSE;
        } else if (after == null || is == null) {
            verdict = Verdict.MISSING;
        } else if (after.samples() != before.samples()) {
            // Other texts give another loss.
            verdict = Verdict.INCONCLUSIVE;
        } else {
            verdict =
                    Math.abs(is - was) <= accuracyTolerance ? Verdict.SAME : is > was ? Verdict.WORSE : Verdict.BETTER;
        }
        return Optional.of(
                new Change(name, Change.ACCURACY_LOSS, was, is, null, Interval.UNBOUNDED, verdict, null, List.of()));
    }

    private static @Nullable Double lossOf(@Nullable Accuracy accuracy) {
        if (accuracy == null || accuracy.nonFiniteSamples() > 0) {
            return null;
        }
        return accuracy.loss() != null || accuracy.cosineSimilarity() == null
                ? accuracy.loss()
                : Double.valueOf(1 - accuracy.cosineSimilarity());
    }

    private Verdict memoryVerdict(double ratio, Interval interval) {
        Verdict verdict = StoredFigures.verdict(ratio, interval, figures.threshold());
        return verdict == Verdict.SLOWER ? Verdict.WORSE : verdict == Verdict.FASTER ? Verdict.BETTER : verdict;
    }

    private Change change(
            String name,
            String figure,
            @Nullable Double before,
            @Nullable Double after,
            Interval interval,
            Verdict verdict) {
        Double visible =
                figure.equals(Change.LATENCY) ? Change.smallestSlowdown(interval, figures.thresholdOf(figure)) : null;
        return new Change(
                name,
                figure,
                before,
                after,
                before == null || after == null ? null : after / before,
                interval,
                verdict,
                visible,
                List.of());
    }

    private static Interval around(double ratio, double logMargin) {
        return new Interval(ratio * Math.exp(-logMargin), ratio * Math.exp(logMargin));
    }

    private static @Nullable Double weights(Result row) {
        return row.memory() == null || row.memory().weightsBytes() == null
                ? null
                : row.memory().weightsBytes().doubleValue();
    }

    /** A shared process's peak says more about its other rows and its host than about this one. */
    private static @Nullable Double ownRss(Result row) {
        Memory memory = row.memory();
        return memory == null || memory.peakRssBytes() == null || !Memory.FORK.equals(memory.rssScope())
                ? null
                : memory.peakRssBytes().doubleValue();
    }
}
