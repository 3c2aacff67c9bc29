package dev.tensorgauge.harness;

import dev.tensorgauge.model.Axis;
import dev.tensorgauge.model.Model;
import dev.tensorgauge.model.Precision;
import dev.tensorgauge.model.Shape;
import dev.tensorgauge.model.Variant;
import dev.tensorgauge.profile.NanoClock;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The variants and cases that settings ask of one model. Making one refuses an axis that the model lacks. */
record Grid(Model model, List<Variant> asked, List<Variant> variants, List<Case> cases, int forks) {
    static Grid of(Model model, Settings settings) {
        require(model, Axis.BACKEND, !settings.backends.isEmpty(), "has no backends to choose from; leave them out");
        require(
                model,
                Axis.PRECISION,
                !settings.precisions.isEmpty(),
                "has no precisions to sweep; leave them out, or give one model for each with Model.ofPrecisions");
        require(
                model,
                Axis.THREADS,
                !settings.threads.isEmpty(),
                "has no thread count to set; to call it from several threads, use callers");
        require(
                model,
                Axis.GENERATION,
                settings.newTokens > 0,
                "does not generate tokens; use a decoder or Model.ofStreaming");
        require(model, Axis.TEXTS, !settings.replayed.isEmpty(), "takes no texts; use a checkpoint or Model.ofTexts");
        require(
                model,
                Axis.PRECISION,
                !settings.accuracyTexts.isEmpty(),
                "has no precisions whose accuracy could be compared; use AccuracyMeter on its outputs");
        if (settings.measurementRule != null && !(settings.callers.isEmpty() && settings.rates.isEmpty())) {
            throw new IllegalArgumentException(
                    "a rule of your own can't end a run under load; use iterations or measureFor");
        }
        List<Variant> asked = asked(model, settings);
        List<Variant> variants = asked.stream().map(model::complete).distinct().toList();
        return new Grid(model, asked, variants, cases(model, settings), forks(model, settings));
    }

    /** Why the model settled for this variant, if it did. */
    List<String> fallbacks(Variant variant) {
        return asked.stream()
                .filter(each -> model.complete(each).equals(variant))
                .flatMap(each -> model.fallbacks(each).stream())
                .toList();
    }

    private static void require(Model model, Axis axis, boolean asked, String otherwise) {
        if (asked && !model.axes().contains(axis)) {
            throw new IllegalArgumentException(model.name() + " " + otherwise);
        }
    }

    private static List<Variant> asked(Model model, Settings settings) {
        List<Precision> ofSuite = model.precisions().isEmpty() ? settings.precisions : model.precisions();
        List<Precision> precisions = settings.isSuite()
                ? Stream.concat(Stream.of(Precision.FP32), ofSuite.stream()).toList()
                : settings.precisions;
        Stream<Variant> variants = Stream.of(Variant.DEFAULT);
        variants = cross(variants, settings.backends, Variant::withBackend);
        variants = cross(variants, precisions, Variant::withPrecision);
        variants = cross(variants, settings.threads, Variant::withThreads);
        return variants.toList();
    }

    private static <T> Stream<Variant> cross(
            Stream<Variant> variants, List<T> axis, BiFunction<Variant, T, Variant> with) {
        return axis.isEmpty()
                ? variants
                : variants.flatMap(variant -> axis.stream().map(value -> with.apply(variant, value)));
    }

    private static List<Case> cases(Model model, Settings settings) {
        List<Case> cases = new ArrayList<>();
        List<Shape> shapes = !settings.isSuite() || model.takesSequenceLength()
                ? settings.shapes
                : settings.shapes.stream()
                        .map(shape -> Shape.of(shape.batchSize()))
                        .distinct()
                        .toList();
        for (Shape given : shapes) {
            Shape asked = settings.newTokens > 0 ? given.generating(settings.newTokens) : given;
            Shape shape = settings.replayed.isEmpty() ? model.complete(asked) : asked;
            if (settings.callers.isEmpty() && settings.rates.isEmpty()) {
                cases.add(new Case(shape, null));
                continue;
            }
            for (int callers : settings.callers.isEmpty() ? List.of(1) : settings.callers) {
                if (settings.rates.isEmpty()) {
                    cases.add(new Case(shape, new Traffic(callers, null, false, settings.queueCapacity)));
                }
                settings.rates.forEach(
                        rate -> cases.add(new Case(shape, new Traffic(callers, rate, false, settings.queueCapacity))));
            }
        }
        return cases;
    }

    private static int forks(Model model, Settings settings) {
        String obstacle = obstacleToForking(model, settings);
        if (settings.forks == null) {
            boolean memoryMatters = settings.isSuite()
                    || (settings.budget != null && settings.budget.rssBytes().isPresent());
            return memoryMatters && obstacle == null ? 1 : 0;
        }
        if (settings.forks > 0 && obstacle != null) {
            throw new IllegalArgumentException(obstacle);
        }
        return settings.forks;
    }

    static @Nullable String obstacleToForking(Model model, Settings settings) {
        if (model.recipe().isEmpty()) {
            return model.name()
                    + " lives in this JVM alone and can't be forked; build it in a ModelFactory class and use Model.fromFactory";
        }
        boolean local = settings.warmupRule != null
                || settings.measurementRule != null
                || !settings.clock.equals(NanoClock.SYSTEM);
        return local ? "a rule or clock of your own can't be sent to a fork; use the built-in ones, or no forks" : null;
    }

    /** Throws {@link IllegalArgumentException} for the first row that the model can't run. */
    void checkAll() {
        variants.forEach(variant -> cases.forEach(each -> model.check(variant, each.shape())));
    }
}
