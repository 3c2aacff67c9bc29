package dev.tensorgauge;

import dev.tensorgauge.harness.plan.Goals;
import dev.tensorgauge.harness.plan.Pacing;
import dev.tensorgauge.harness.plan.Plan;
import dev.tensorgauge.harness.plan.Traffic;
import dev.tensorgauge.harness.schedule.Search;
import dev.tensorgauge.harness.schedule.Sweep;
import dev.tensorgauge.internal.Require;
import dev.tensorgauge.model.Model;
import dev.tensorgauge.model.Precision;
import dev.tensorgauge.model.Shape;
import dev.tensorgauge.quality.Scoring;
import dev.tensorgauge.report.Report;
import dev.tensorgauge.run.StoppingRule;
import dev.tensorgauge.run.Texts;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Measures models over batch sizes, sequence lengths, precisions, backends, threads and parameters of your own.
 *
 * <pre>{@code
 * Report report = Benchmark.of(model).batchSizes(1, 8).run();
 * }</pre>
 *
 * <p>Unless counts are given, each row warms up until the JVM is steady, for 8 s at most, and is then measured until
 * its median is known to 1%, for 5 s at most. Rows of the same shape and load take turns, and are compared with the first
 * model's first variant.
 */
public final class Benchmark extends RunBuilder<Benchmark> {
    private final List<Model> models;
    private List<Integer> batchSizes = List.of(1);
    private List<Integer> sequenceLengths = List.of();
    private List<Precision> precisions = List.of();
    private boolean accuracy;
    private @Nullable Integer warmup;
    private @Nullable StoppingRule warmupRule;
    private Duration warmupCap = Pacing.USUAL_WARMUP_CAP;
    private @Nullable Integer iterations;
    private @Nullable StoppingRule measurementRule;
    private Duration measurementCap = Pacing.USUAL_CAP;
    private double targetPrecision = Pacing.USUAL_PRECISION;
    private List<Integer> callers = List.of();
    private List<Double> rates = List.of();
    private int queueCapacity = 10_000;

    private Benchmark(List<Model> models) {
        this.models = models;
    }

    public static Benchmark of(Model model) {
        return new Benchmark(List.of(model));
    }

    /**
     * Several models in one run, with one answer. The first is the reference, and an axis applies to those that have it.
     * One whose name is taken gets a number after it.
     */
    public static Benchmark of(Model... models) {
        Require.atLeast(1, models.length, "the count of models");
        Set<String> names = new HashSet<>();
        List<Model> distinct = new ArrayList<>();
        for (Model model : models) {
            String name = model.name();
            for (int number = 2; !names.add(name); number++) {
                name = model.name() + " (" + number + ")";
            }
            distinct.add(name.equals(model.name()) ? model : model.named(name));
        }
        return new Benchmark(distinct);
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
        this.precisions = Require.axis(List.of(precisions), "precision");
        return this;
    }

    /** Also compares each precision's outputs with fp32's. */
    public Benchmark accuracy() {
        accuracy = true;
        return this;
    }

    /** Warms each row up with exactly so many calls. */
    public Benchmark warmup(int calls) {
        warmup = Require.atLeast(0, calls, "the count of warm-up calls");
        warmupRule = null;
        return this;
    }

    /** Ends each warm-up by a rule of your own. */
    public Benchmark warmup(StoppingRule rule) {
        warmupRule = Objects.requireNonNull(rule);
        warmup = null;
        return this;
    }

    /** How long a warm-up may wait for the JVM to settle. */
    public Benchmark warmUpFor(Duration cap) {
        warmupCap = Require.positive(cap, "the warm-up cap");
        return this;
    }

    /** Measures exactly so many calls for each row. */
    public Benchmark iterations(int calls) {
        iterations = Require.atLeast(1, calls, "the count of iterations");
        measurementRule = null;
        return this;
    }

    /** Ends each measurement by a rule of your own. */
    public Benchmark measurement(StoppingRule rule) {
        measurementRule = Objects.requireNonNull(rule);
        iterations = null;
        return this;
    }

    /** How long a measurement may take to reach its precision; under load, how long it lasts. */
    public Benchmark measureFor(Duration cap) {
        measurementCap = Require.positive(cap, "the measurement cap");
        return this;
    }

    /** How closely to know the median, as a fraction of it. */
    public Benchmark targetPrecision(double fraction) {
        targetPrecision = Require.fraction(fraction, "the target precision");
        return this;
    }

    /** Runs under load with so many concurrent callers: back to back, or serving the {@link #rates}. */
    public Benchmark callers(int... counts) {
        callers = Require.counts(counts, "the count of callers");
        return this;
    }

    /** Runs in an open loop, with so many calls a second arriving at random, each timed from its scheduled moment. */
    public Benchmark rates(double... callsPerSecond) {
        rates = Require.axis(
                Arrays.stream(callsPerSecond)
                        .mapToObj(rate -> Require.positive(rate, "the rate"))
                        .toList(),
                "rate");
        return this;
    }

    /** How many requests may wait in an open loop before more are rejected; 10,000 by default. */
    public Benchmark queueCapacity(int requests) {
        queueCapacity = Require.atLeast(1, requests, "the queue's capacity");
        return this;
    }

    /** Throws {@link IllegalArgumentException} now for any row that {@link #run} would skip as impossible. */
    public Benchmark validate() {
        plan(callers).checkedCandidates();
        return this;
    }

    @Override
    public Report run() {
        return Sweep.run(plan(callers));
    }

    /**
     * Finds the variant, callers and batch size that serve the most single-sample requests a second inside the budget,
     * counting each request's wait for its batch to fill. Percentiles are held to the upper ends of their intervals. The answer is the summary's deployment.
     */
    public Report search() {
        // One caller starts as many requests to a server as arrive.
        List<Integer> usualCallers =
                models.stream().allMatch(model -> model.server().isPresent())
                        ? List.of(1)
                        : List.of(1, Runtime.getRuntime().availableProcessors());
        return Search.run(plan(callers.isEmpty() ? usualCallers : callers));
    }

    private Plan plan(List<Integer> callerCounts) {
        List<Shape> shapes = batchSizes.stream()
                .flatMap(batch -> sequenceLengths.isEmpty()
                        ? Stream.of(Shape.of(batch))
                        : sequenceLengths.stream().map(length -> Shape.of(batch, length)))
                .toList();
        List<Traffic> loads = (callerCounts.isEmpty() && !rates.isEmpty() ? List.of(1) : callerCounts)
                .stream()
                        .flatMap(count -> rates.isEmpty()
                                ? Stream.of(new Traffic(count, null, false, queueCapacity))
                                : rates.stream().map(rate -> new Traffic(count, rate, false, queueCapacity)))
                        .toList();
        Pacing pacing = new Pacing(
                        warmup, 0, warmupCap.toNanos(), iterations, targetPrecision, measurementCap.toNanos(), 1)
                .needing(budget == null ? 1 : budget.callsNeeded());
        boolean compared = accuracy || (budget != null && budget.limitsAccuracy());
        List<String> accuracyTexts = !compared ? List.of() : texts.isEmpty() ? Texts.builtIn() : texts;
        Scoring scoring = scoring(models, budget);
        return new Plan(
                models,
                axes(precisions, shapes, loads),
                job(pacing, texts, scoring, iterations != null || measurementRule != null),
                new Goals(budget, speedThreshold(), accuracyTexts, textSource, scoring, null, null, pricesOf(models)),
                conduct(warmupRule, measurementRule));
    }
}
