package dev.tensorgauge.harness.plan;

import dev.tensorgauge.model.InputSource;
import dev.tensorgauge.model.Replay;
import dev.tensorgauge.model.Shape;
import dev.tensorgauge.model.TokenSource;
import dev.tensorgauge.model.Variant;
import dev.tensorgauge.profile.GenerateTimes;
import dev.tensorgauge.profile.LatencyStats;
import dev.tensorgauge.profile.LoadTimes;
import dev.tensorgauge.report.Accuracy;
import dev.tensorgauge.report.Breakdown;
import dev.tensorgauge.report.BudgetCheck;
import dev.tensorgauge.report.Confidence;
import dev.tensorgauge.report.DeviceUse;
import dev.tensorgauge.report.Latency;
import dev.tensorgauge.report.Memory;
import dev.tensorgauge.report.Quality;
import dev.tensorgauge.report.Recommendation;
import dev.tensorgauge.report.Relative;
import dev.tensorgauge.report.Result;
import dev.tensorgauge.report.Samples;
import dev.tensorgauge.report.Serving;
import dev.tensorgauge.report.Status;
import dev.tensorgauge.report.Tail;
import dev.tensorgauge.report.TrafficStats;
import dev.tensorgauge.report.Warmup;
import dev.tensorgauge.stats.Interval;
import dev.tensorgauge.stats.Intervals;
import dev.tensorgauge.stats.Statistics;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.DoubleFunction;
import org.jspecify.annotations.Nullable;

/** A {@link Result} in the making. */
public final class Row {
    private final String model;
    private final Variant variant;
    private final Shape shape;

    public Status status = Status.OK;
    public @Nullable String reason;
    public @Nullable String compute;
    public @Nullable Latency latency;
    public @Nullable Double prepareMs;
    public @Nullable Double firstCallMs;
    public @Nullable Double throughput;
    public @Nullable Confidence confidence;
    public @Nullable LoadTimes load;
    public @Nullable GenerateTimes generate;
    public @Nullable Memory memory;
    public @Nullable DeviceUse device;
    public @Nullable Accuracy accuracy;
    public @Nullable Recommendation recommendation;
    public @Nullable BudgetCheck budget;
    public @Nullable TrafficStats traffic;
    public @Nullable Replay replay;
    public @Nullable Breakdown breakdown;
    public @Nullable Tail tail;
    public @Nullable Warmup warmup;
    public @Nullable Samples samples;
    public @Nullable LatencyStats distribution;
    public @Nullable Relative relative;
    public @Nullable Quality quality;
    public @Nullable Serving serving;
    public final List<InputSource> inputs = new ArrayList<>();
    public final Set<String> doubts = new LinkedHashSet<>();
    public final Set<String> warnings = new LinkedHashSet<>();

    public Row(RowKey key) {
        model = key.model();
        variant = key.variant();
        shape = key.shape();
        Traffic asked = key.traffic();
        traffic = asked == null
                ? null
                : new TrafficStats(asked.callers(), asked.rate(), asked.batched(), null, 0, 0, 0, 0, false);
    }

    public Row(Result result) {
        this(new RowKey(result.model(), result.variant(), result.shape(), null));
        relative = result.relative();
        quality = result.quality();
        serving = result.serving();
        status = result.status();
        reason = result.reason();
        compute = result.compute();
        latency = result.latencyMs();
        prepareMs = result.prepareMs();
        firstCallMs = result.firstCallMs();
        throughput = result.throughputSamplesPerSec();
        confidence = result.confidence();
        load = result.load();
        generate = result.generate();
        memory = result.memory();
        device = result.device();
        accuracy = result.accuracy();
        recommendation = result.recommendation();
        budget = result.budget();
        traffic = result.traffic();
        replay = result.replay();
        breakdown = result.breakdown();
        tail = result.tail();
        warmup = result.warmup();
        samples = result.samples();
        distribution = result.distribution();
        inputs.addAll(result.inputs());
        doubts.addAll(result.doubts());
        warnings.addAll(result.warnings());
    }

    /** It is a warning too, for readers who look at nothing else. */
    public void doubt(String reason) {
        doubts.add(reason);
        warnings.add(reason);
    }

    public static Result ended(RowKey key, Status status, String reason) {
        Row row = new Row(key);
        row.status = status;
        row.reason = reason;
        return row.build();
    }

    static Result changed(Result result, Consumer<Row> change) {
        Row row = new Row(result);
        change.accept(row);
        return row.build();
    }

    /** Sets the figures that follow from one caller's or many callers' durations. */
    public void measured(LatencyStats all, Samples kept) {
        distribution = all;
        samples = kept;
        double mean = all.total().toNanos() / 1e6 / all.count();
        double median = kept.percentileMs(50, all);
        Double deviation = all.count() < 2
                ? null
                : kept.complete()
                        ? Math.sqrt(Statistics.variance(kept.durationsMs()))
                        : all.standardDeviation().orElseThrow().toNanos() / 1e6;
        latency = new Latency(
                median,
                kept.percentileMs(95, all),
                kept.percentileMs(99, all),
                mean,
                median,
                all.min().toNanos() / 1e6,
                all.max().toNanos() / 1e6,
                deviation);
        if (traffic == null) {
            throughput = mean == 0 ? null : shape.batchSize() * 1e3 / mean;
        } else if (traffic.achievedRate() != null) {
            throughput = traffic.achievedRate() * (traffic.batched() ? 1 : shape.batchSize());
        }
        confidence = confidence(all, kept, mean);
    }

    private Confidence confidence(LatencyStats all, Samples kept, double mean) {
        double[] series = kept.durationsMs();
        // Thinned samples give the width, and all calls the centre.
        double shift = mean - Statistics.mean(series);
        Interval ofMean = Intervals.ofMean(series).map(end -> Math.max(0, end + shift));
        DoubleFunction<Interval> ofPercentile =
                percentile -> Intervals.ofPercentileRank(series, percentile).map(rank -> kept.percentileMs(rank, all));
        Map<String, Long> needed = new HashMap<>();
        for (int percentile : new int[] {50, 95, 99}) {
            if (all.count() < Intervals.samplesToBound(percentile)) {
                needed.put("p" + percentile, Intervals.samplesToBound(percentile));
            }
        }
        return new Confidence(
                ofPercentile.apply(50),
                ofMean,
                ofPercentile.apply(95),
                ofPercentile.apply(99),
                throughputInterval(ofMean, mean, all.count()),
                needed,
                List.of());
    }

    private Interval throughputInterval(Interval ofMean, double mean, long count) {
        if (throughput == null) {
            return Interval.UNBOUNDED;
        }
        if (traffic == null || traffic.offeredRate() == null) {
            // In a closed loop, the rate is in inverse proportion to the mean latency.
            return ofMean.dividing(throughput * mean);
        }
        double poissonMargin = 1.96 / Math.sqrt((double) count);
        return new Interval(throughput * Math.max(0, 1 - poissonMargin), throughput * (1 + poissonMargin));
    }

    private @Nullable Double tokensPerSec() {
        Serving.Tokens counted = serving == null ? null : serving.tokens();
        if (counted != null && counted.source() != TokenSource.EXACT) {
            Double prompt = counted.promptEach();
            return throughput == null || prompt == null ? null : throughput * (prompt + counted.outputEach());
        }
        Double prompt = replay != null
                ? replay.meanTokens()
                : shape.hasSequenceLength() ? Double.valueOf(shape.sequenceLength()) : null;
        return throughput == null || prompt == null ? null : throughput * (prompt + shape.newTokens());
    }

    public Result build() {
        return new Result(
                model,
                status,
                reason,
                variant.backend(),
                compute,
                variant.threads(),
                variant.precision() == null ? null : variant.precision().name(),
                shape.batchSize(),
                shape.hasSequenceLength() ? shape.sequenceLength() : null,
                shape.newTokens() > 0 ? shape.newTokens() : null,
                distribution == null ? null : distribution.count(),
                latency,
                prepareMs,
                firstCallMs,
                throughput,
                tokensPerSec(),
                confidence,
                load,
                generate,
                memory,
                device,
                accuracy,
                recommendation,
                budget,
                traffic,
                replay,
                breakdown,
                tail,
                List.copyOf(warnings),
                warmup,
                samples,
                distribution,
                variant.parameters(),
                relative,
                quality,
                inputs,
                List.copyOf(doubts),
                serving);
    }
}
