package dev.tensorgauge;

import dev.tensorgauge.harness.Search;
import dev.tensorgauge.harness.Settings;
import dev.tensorgauge.harness.Sweep;
import dev.tensorgauge.internal.Require;
import dev.tensorgauge.model.Model;
import dev.tensorgauge.model.Precision;
import dev.tensorgauge.model.Shape;
import dev.tensorgauge.report.Report;
import dev.tensorgauge.run.StoppingRule;
import dev.tensorgauge.run.Texts;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * Measures one model over batch sizes, sequence lengths, precisions, backends and threads.
 *
 * <pre>{@code
 * Report report = Benchmark.of(model).batchSizes(1, 8).run();
 * }</pre>
 *
 * <p>Unless counts are given, each row warms up until the JVM is steady, for 8 s at most, and is then measured until
 * its median is known to 1%, for 5 s at most.
 */
public final class Benchmark extends RunBuilder<Benchmark> {
    private final Model model;
    private List<Integer> batchSizes = List.of(1);
    private List<Integer> sequenceLengths = List.of();
    private boolean accuracy;

    private Benchmark(Model model) {
        this.model = Objects.requireNonNull(model);
    }

    public static Benchmark of(Model model) {
        return new Benchmark(model);
    }

    @Override
    Benchmark self() {
        return this;
    }

    public Benchmark batchSizes(int... sizes) {
        batchSizes = Require.counts(sizes, "batch size");
        return this;
    }

    public Benchmark sequenceLengths(int... lengths) {
        sequenceLengths = Require.counts(lengths, "sequence length");
        return this;
    }

    public Benchmark precisions(Precision... precisions) {
        settings.precisions = Require.axis(List.of(precisions), "precision");
        return this;
    }

    /** Also compares each precision's outputs with fp32's. */
    public Benchmark accuracy() {
        accuracy = true;
        return this;
    }

    /** Warms each row up with exactly so many calls. */
    public Benchmark warmup(int calls) {
        settings.warmup = Require.atLeast(0, calls, "the count of warm-up calls");
        settings.warmupRule = null;
        return this;
    }

    /** Ends each warm-up by a rule of your own. */
    public Benchmark warmup(StoppingRule rule) {
        settings.warmupRule = Objects.requireNonNull(rule);
        settings.warmup = null;
        return this;
    }

    /** How long a warm-up may wait for the JVM to settle. */
    public Benchmark warmUpFor(Duration cap) {
        settings.warmupCap = Require.positive(cap, "the warm-up cap");
        return this;
    }

    /** Measures exactly so many calls for each row. */
    public Benchmark iterations(int calls) {
        settings.iterations = Require.atLeast(1, calls, "the count of iterations");
        settings.measurementRule = null;
        return this;
    }

    /** Ends each measurement by a rule of your own. */
    public Benchmark measurement(StoppingRule rule) {
        settings.measurementRule = Objects.requireNonNull(rule);
        settings.iterations = null;
        return this;
    }

    /** How long a measurement may take to reach its precision; under load, how long it lasts. */
    public Benchmark measureFor(Duration cap) {
        settings.measurementCap = Require.positive(cap, "the measurement cap");
        return this;
    }

    /** How closely to know the median, as a fraction of it. */
    public Benchmark targetPrecision(double fraction) {
        settings.targetPrecision = Require.fraction(fraction, "the target precision");
        return this;
    }

    /** Runs under load with so many concurrent callers: back to back, or serving the {@link #rates}. */
    public Benchmark callers(int... counts) {
        settings.callers = Require.counts(counts, "the count of callers");
        return this;
    }

    /** Runs in an open loop, with so many calls a second arriving at random, each timed from its scheduled moment. */
    public Benchmark rates(double... callsPerSecond) {
        settings.rates = Require.axis(
                Arrays.stream(callsPerSecond)
                        .mapToObj(rate -> Require.positive(rate, "the rate"))
                        .toList(),
                "rate");
        return this;
    }

    /** How many requests may wait in an open loop before more are rejected; 10,000 by default. */
    public Benchmark queueCapacity(int requests) {
        settings.queueCapacity = Require.atLeast(1, requests, "the queue's capacity");
        return this;
    }

    /** Throws {@link IllegalArgumentException} now for any row that {@link #run} would skip as impossible. */
    public Benchmark validate() {
        Sweep.validate(model, completeSettings());
        return this;
    }

    @Override
    public Report run() {
        return Sweep.run(List.of(model), completeSettings());
    }

    /**
     * Finds the variant, callers and batch size that serve the most single-sample requests a second inside the budget,
     * counting each request's wait for its batch to fill. The answer is the summary's deployment.
     */
    public Report search() {
        return Search.run(model, completeSettings());
    }

    private Settings completeSettings() {
        settings.shapes = batchSizes.stream()
                .flatMap(batch -> sequenceLengths.isEmpty()
                        ? Stream.of(Shape.of(batch))
                        : sequenceLengths.stream().map(length -> Shape.of(batch, length)))
                .toList();
        settings.budget = budget;
        settings.replayed = texts;
        boolean compared = accuracy || (budget != null && budget.limitsAccuracy());
        settings.accuracyTexts = !compared ? List.of() : texts.isEmpty() ? Texts.builtIn() : texts;
        return settings;
    }
}
