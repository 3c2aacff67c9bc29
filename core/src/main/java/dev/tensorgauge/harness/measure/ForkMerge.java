package dev.tensorgauge.harness.measure;

import dev.tensorgauge.harness.plan.Circumstances;
import dev.tensorgauge.harness.plan.Outcome;
import dev.tensorgauge.harness.plan.Row;
import dev.tensorgauge.profile.GenerateTimes;
import dev.tensorgauge.profile.LatencyStats;
import dev.tensorgauge.report.Confidence;
import dev.tensorgauge.report.Latency;
import dev.tensorgauge.report.Result;
import dev.tensorgauge.report.Samples;
import dev.tensorgauge.report.Serving;
import dev.tensorgauge.report.Tail;
import dev.tensorgauge.report.TrafficStats;
import dev.tensorgauge.stats.Interval;
import dev.tensorgauge.stats.Intervals;
import dev.tensorgauge.stats.Statistics;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes one row of the same row from several fresh JVMs. */
public final class ForkMerge {
    private ForkMerge() {}

    /** Pools all calls. Peak memory is the highest; load, warm-up and breakdown are the first fork's. */
    public static Outcome.Measured of(List<Outcome.Measured> forks) {
        return new Outcome.Measured(
                forks.get(0).key(),
                merged(forks.stream().map(Outcome::row).toList()),
                forks.stream()
                        .map(Outcome.Measured::circumstances)
                        .reduce(Circumstances::and)
                        .orElseThrow());
    }

    private static Result merged(List<Result> ran) {
        Row row = new Row(ran.get(0));
        if (ran.size() > 1) {
            ran.forEach(fork -> row.warnings.addAll(fork.warnings()));
            ran.forEach(fork -> row.doubts.addAll(fork.doubts()));
            row.traffic = parts(ran, Result::traffic).reduce(ForkMerge::sum).orElse(null);
            row.measured(
                    parts(ran, Result::distribution).reduce(LatencyStats::merge).orElseThrow(),
                    pooled(parts(ran, Result::samples).toList()));
            row.confidence = acrossForks(
                    ran, Objects.requireNonNull(row.confidence), Objects.requireNonNull(row.latency), row.throughput);
            row.generate =
                    parts(ran, Result::generate).reduce(GenerateTimes::merge).orElse(null);
            row.serving = parts(ran, Result::serving).reduce(Serving::merge).orElse(null);
            row.memory = parts(ran, Result::memory)
                    .max(Comparator.comparingLong(memory -> Objects.requireNonNullElse(memory.peakRssBytes(), 0L)))
                    .orElse(null);
            row.tail = parts(ran, Result::tail)
                    .reduce((a, b) -> new Tail(
                            a.slowest() + b.slowest(),
                            a.gcPause() + b.gcPause(),
                            a.compilation() + b.compilation(),
                            a.throttling() + b.throttling()))
                    .orElse(null);
        }
        return row.build();
    }

    private static <T> Stream<T> parts(List<Result> forks, Function<Result, @Nullable T> part) {
        return forks.stream().flatMap(fork -> Stream.ofNullable(part.apply(fork)));
    }

    private static TrafficStats sum(TrafficStats a, TrafficStats b) {
        long completed = a.completed() + b.completed();
        Double rate = a.achievedRate() == null || b.achievedRate() == null
                ? null
                : completed / (a.completed() / a.achievedRate() + b.completed() / b.achievedRate());
        return new TrafficStats(
                a.callers(),
                a.offeredRate(),
                a.batched(),
                rate,
                completed,
                a.errors() + b.errors(),
                a.timeouts() + b.timeouts(),
                a.rejected() + b.rejected(),
                a.overloaded() || b.overloaded());
    }

    /** One fork's samples after another's. */
    private static Samples pooled(List<Samples> forks) {
        SampleLog log = new SampleLog();
        long offset = 0;
        for (Samples fork : forks) {
            int count = fork.startNanos().size();
            for (int i = 0; i < count; i++) {
                log.record(
                        offset + fork.startNanos().get(i), fork.durationNanos().get(i), 0);
            }
            offset += fork.startNanos().get(count - 1) + fork.durationNanos().get(count - 1);
        }
        Samples all = log.samples(0);
        return new Samples(
                all.startNanos(),
                all.durationNanos(),
                all.complete() && forks.stream().allMatch(Samples::complete));
    }

    private static Confidence acrossForks(
            List<Result> forks, Confidence pooled, Latency latency, @Nullable Double throughput) {
        List<Latency> each = parts(forks, Result::latencyMs).toList();
        Function<ToDoubleFunction<Latency>, Interval> interval = figure -> around(
                figure.applyAsDouble(latency), each.stream().mapToDouble(figure).toArray());
        return new Confidence(
                interval.apply(Latency::p50),
                interval.apply(Latency::mean),
                pooled.samplesNeeded().containsKey("p95") ? pooled.p95Ms() : interval.apply(Latency::p95),
                pooled.samplesNeeded().containsKey("p99") ? pooled.p99Ms() : interval.apply(Latency::p99),
                throughput == null
                        ? Interval.UNBOUNDED
                        : around(
                                throughput,
                                parts(forks, Result::throughputSamplesPerSec)
                                        .mapToDouble(Double::doubleValue)
                                        .toArray()),
                pooled.samplesNeeded(),
                each.stream().map(Latency::p50).toList());
    }

    /** A pooled percentile can lie far from the mean of the forks' own, so the interval has room around both. */
    private static Interval around(double pooled, double[] values) {
        double mean = Statistics.mean(values);
        double margin = Intervals.ofIndependentMean(values).halfWidth();
        return Double.isInfinite(margin)
                ? Interval.UNBOUNDED
                : new Interval(Math.max(0, Math.min(pooled, mean) - margin), Math.max(pooled, mean) + margin);
    }
}
