package dev.tensorgauge;

import dev.tensorgauge.internal.Require;
import dev.tensorgauge.internal.StudentT;
import dev.tensorgauge.internal.Units;
import dev.tensorgauge.report.Accuracy;
import dev.tensorgauge.report.Change;
import dev.tensorgauge.report.ComparisonReport;
import dev.tensorgauge.report.Environment;
import dev.tensorgauge.report.Latency;
import dev.tensorgauge.report.Memory;
import dev.tensorgauge.report.Report;
import dev.tensorgauge.report.Result;
import dev.tensorgauge.report.Verdict;
import dev.tensorgauge.stats.Interval;
import dev.tensorgauge.stats.Statistics;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Compares a saved report with a newer one, in latency, memory and accuracy.
 *
 * <p>Separate runs differ by far more than the calls within one, so the intervals rest on the variation between runs:
 * measured where a row had three forks or more, and otherwise a stated default. They are widened for the number of
 * rows (Bonferroni), so that 95% holds for all together. A row passes as the same unless its measured change is
 * beyond the threshold; it is then slower or faster if the interval bears that out, and inconclusive if not.
 */
public final class BaselineComparison {
    private static final int FORKS_FOR_OWN_VARIATION = 3;
    private static final double RSS_VARIATION = 0.05;

    // Stands for a normal distribution, for a variation that is stated rather than estimated.
    private static final double KNOWN = 1e6;

    private final Report baseline;
    private final Report candidate;
    private double threshold = 0.05;
    private double runVariation = 0.10;
    private double accuracyTolerance = 0.001;

    BaselineComparison(Report baseline, Report candidate) {
        this.baseline = baseline;
        this.candidate = candidate;
    }

    /** The change in latency or memory that matters, as a fraction; 0.05 by default. */
    public BaselineComparison threshold(double fraction) {
        threshold = Require.fraction(fraction, "the threshold");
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

    public ComparisonReport run() {
        List<Result> before = baseline.results().stream().filter(Result::isOk).toList();
        Map<String, Result> after = new LinkedHashMap<>();
        candidate.results().forEach(row -> after.put(row.label(), row));
        boolean oneModel = before.stream().map(Result::model).distinct().count() == 1;
        double tail = 0.025
                / Math.max(
                        1,
                        before.size()
                                + before.stream()
                                        .filter(row -> ownRss(row) != null)
                                        .count());
        Set<String> warnings = new LinkedHashSet<>(environmentDifferences());
        List<Change> changes = new ArrayList<>();
        for (Result old : before) {
            String name = oneModel ? (old.variant() + " " + old.workload()).strip() : old.label();
            Result now = after.remove(old.label());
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
            if (old.traffic() != null
                    && old.traffic().isClean()
                    && now.traffic() != null
                    && !now.traffic().isClean()) {
                changes.add(change(name, Change.STATUS, null, null, Interval.UNBOUNDED, Verdict.WORSE));
                warnings.add(old.label() + " is now overloaded, or no longer serves every request");
            }
            changes.add(latency(name, old, now, tail));
            memory(name, Change.WEIGHTS, weights(old), weights(now), 0).ifPresent(changes::add);
            memory(
                            name,
                            Change.PEAK_RSS,
                            ownRss(old),
                            ownRss(now),
                            StudentT.quantile(1 - tail, KNOWN) * RSS_VARIATION * Math.sqrt(2))
                    .ifPresent(changes::add);
            accuracy(name, old.accuracy(), now.accuracy()).ifPresent(changes::add);
        }
        after.values().stream().filter(Result::isOk).forEach(row -> warnings.add(row.label() + " has no baseline"));
        String method = Units.format(
                "stored reports; variation between runs from forks, or else taken as %.0f%%; intervals hold for all rows together",
                100 * runVariation);
        return new ComparisonReport(
                "baseline of " + baseline.timestamp(),
                "run of " + candidate.timestamp(),
                threshold,
                method,
                changes,
                List.copyOf(warnings));
    }

    /** The variance of a row's log median, and the degrees of freedom behind it. */
    private record Spread(double variance, double freedom) {}

    private Spread spread(Result row, Latency latency) {
        List<Double> forks =
                row.confidence() == null ? List.of() : row.confidence().forkMediansMs();
        if (forks.size() >= FORKS_FOR_OWN_VARIATION) {
            return new Spread(
                    Statistics.variance(forks.stream().mapToDouble(Math::log).toArray()) / forks.size(),
                    forks.size() - 1);
        }
        double halfWidth = row.confidence() == null
                ? 0
                : Math.min(row.confidence().medianMs().halfWidth(), (latency.max() - latency.min()) / 2);
        return new Spread(
                runVariation * runVariation / Math.max(1, forks.size()) + Math.pow(halfWidth / latency.p50() / 2, 2),
                KNOWN);
    }

    private Change latency(String name, Result old, Result now, double tail) {
        Latency before = old.latencyMs();
        Latency after = now.latencyMs();
        if (before == null || after == null || !(before.p50() > 0 && after.p50() > 0)) {
            return change(name, Change.LATENCY, null, null, Interval.UNBOUNDED, Verdict.MISSING);
        }
        Spread a = spread(old, before);
        Spread b = spread(now, after);
        double variance = a.variance() + b.variance();
        double welchFreedom = variance
                * variance
                / (a.variance() * a.variance() / a.freedom() + b.variance() * b.variance() / b.freedom());
        double margin = variance == 0 ? 0 : StudentT.quantile(1 - tail, welchFreedom) * Math.sqrt(variance);
        Interval interval = around(after.p50() / before.p50(), margin);
        return change(
                name,
                Change.LATENCY,
                before.p50(),
                after.p50(),
                interval,
                verdict(after.p50() / before.p50(), interval, Verdict.SLOWER, Verdict.FASTER));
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
        return Optional.of(change(
                name,
                figure,
                before,
                after,
                interval,
                verdict(after / before, interval, Verdict.WORSE, Verdict.BETTER)));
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

    private Verdict verdict(double ratio, Interval interval, Verdict ifHigher, Verdict ifLower) {
        Verdict strict = Verdict.ofTimes(interval, threshold);
        if (strict == Verdict.SLOWER || strict == Verdict.FASTER) {
            return strict == Verdict.SLOWER ? ifHigher : ifLower;
        }
        return Verdict.ofTimes(new Interval(ratio, ratio), threshold) == Verdict.SAME
                ? Verdict.SAME
                : Verdict.INCONCLUSIVE;
    }

    private Change change(
            String name,
            String figure,
            @Nullable Double before,
            @Nullable Double after,
            Interval interval,
            Verdict verdict) {
        Double visible = figure.equals(Change.LATENCY) ? Change.smallestSlowdown(interval, threshold) : null;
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

    private List<String> environmentDifferences() {
        Map<String, Function<Environment, @Nullable Object>> parts = new LinkedHashMap<>();
        parts.put("CPU", Environment::cpu);
        parts.put("processors", Environment::processors);
        parts.put("OS", Environment::os);
        parts.put("JDK", Environment::jdk);
        parts.put("JVM flags", Environment::jvmFlags);
        parts.put("GC", Environment::gc);
        parts.put("CPU quota", Environment::containerCpuLimit);
        parts.put("memory limit", Environment::containerMemoryLimitBytes);
        List<String> differences = new ArrayList<>();
        parts.forEach((name, part) -> {
            Object before = part.apply(baseline.environment());
            Object after = part.apply(candidate.environment());
            if (!Objects.equals(before, after)) {
                differences.add("the environments differ in " + name + ": " + before + " then, " + after
                        + " now; measure both on one machine");
            }
        });
        return differences;
    }
}
