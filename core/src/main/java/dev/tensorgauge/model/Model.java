package dev.tensorgauge.model;

import dev.tensorgauge.profile.DeviceProbe;
import dev.tensorgauge.profile.LoadProfile;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * Anything that can be measured. The factories here cover plain code; implement the interface for a model that has
 * variants, or whose load is worth timing.
 */
public interface Model {
    String name();

    /** Loads one variant, timing what phases it likes. An {@link IllegalArgumentException} here means bad input. */
    LoadedModel load(Variant variant, LoadProfile profile) throws Exception;

    default Set<Axis> axes() {
        return Set.of();
    }

    /** The only precisions that it has, which a suite then takes in place of its profile's. Empty if it has any, or none. */
    default List<Precision> precisions() {
        return List.of();
    }

    /** If not, a suite keeps only the batch sizes of its profile's shapes. */
    default boolean takesSequenceLength() {
        return true;
    }

    /**
     * Whether {@link Workload#profile} loads the weights a second time. The breakdowns then wait until every row has
     * been measured, so that they raise no row's peak of memory.
     */
    default boolean profilesOnACopy() {
        return false;
    }

    /** Fills in what the run left open, such as the default precision or thread count. */
    default Variant complete(Variant variant) {
        return variant;
    }

    /** Fills in what the run left open, such as the default sequence length. */
    default Shape complete(Shape shape) {
        return shape;
    }

    /** Why {@link #complete(Variant)} settles for less than was asked, if it does; the rows carry these as warnings. */
    default List<String> fallbacks(Variant asked) {
        return List.of();
    }

    /** Throws {@link IllegalArgumentException}, before anything is loaded, if the model can't run so. */
    default void check(Variant variant, Shape shape) {}

    /** How a fresh JVM rebuilds this model; without one, the model can't be forked. */
    default Optional<ModelRecipe> recipe() {
        return Optional.empty();
    }

    /**
     * The same model on an accelerator that some other runtime drives: each call is timed until the device has
     * finished, and the device's figures reach the report. To fork it, call this inside a {@link ModelFactory}.
     */
    default Model onDevice(DeviceProbe device) {
        return new DeviceModel(this, device);
    }

    /** The same model under another name, by which reports show it and comparisons match its rows. */
    default Model named(String name) {
        return new NamedModel(this, name);
    }

    /** Measures {@code call}. Its inputs are made outside the timed region and reused, and its results are consumed. */
    static <I> Model of(String name, Inputs<I> inputs, Call<I, ?> call) {
        return ofSeeded(name, (shape, random) -> inputs.create(shape), call);
    }

    /** As {@link #of}, with inputs drawn from the run's seed. */
    static <I> Model ofSeeded(String name, SeededInputs<I> inputs, Call<I, ?> call) {
        return new LambdaModel<I>(name, Set.of(), inputs, (input, shape, tokens) -> call.apply(input), false);
    }

    /** Measures a call that returns nothing. */
    static <I> Model ofVoid(String name, Inputs<I> inputs, VoidCall<I> call) {
        return of(name, inputs, input -> {
            call.accept(input);
            return input;
        });
    }

    /** Measures each call until its stage completes. */
    static <I> Model ofAsync(String name, Inputs<I> inputs, Call<I, ? extends CompletionStage<?>> call) {
        return new LambdaModel<I>(
                name,
                Set.of(),
                (shape, random) -> inputs.create(shape),
                (input, shape, tokens) -> call.apply(input),
                true);
    }

    /** Measures a generator of tokens; run it with {@code generate(n)}. */
    static <I> Model ofStreaming(String name, Inputs<I> prompts, TokenGenerator<I> generator) {
        return new LambdaModel<I>(
                name,
                Set.of(Axis.GENERATION),
                (shape, random) -> prompts.create(shape),
                (prompt, shape, tokens) -> {
                    generator.generate(prompt, shape.newTokens(), tokens);
                    return prompt;
                },
                false);
    }

    /** Measures a call on batches of the run's {@code texts(...)}, so that any tokenizing it does is timed. */
    static Model ofTexts(String name, Call<List<String>, ?> call) {
        return new TextModel(name, call);
    }

    /** One model for each precision, as the variants of a single model. The default is fp32, if it is among them. */
    static Model ofPrecisions(String name, Map<Precision, ? extends Model> variants) {
        return new PrecisionVariants(name, variants);
    }

    /**
     * A model that is built afresh for each combination of the run's parameters. The building counts as its load.
     *
     * <pre>{@code
     * Model index = Model.ofParameters("hnsw", variant -> searcher(variant.intParameter("efSearch")));
     * Benchmark.of(index).parameter("efSearch", 16, 64, 256).run();
     * }</pre>
     */
    static Model ofParameters(String name, Call<Variant, ? extends Model> builder) {
        return new ParameterizedModel(name, builder);
    }

    /** The model that a factory builds from these arguments. Unlike a lambda, it can be forked. */
    static Model fromFactory(Class<? extends ModelFactory> factory, String... arguments) {
        return new ModelRecipe(factory.getName(), List.of(arguments)).build();
    }

    /** Makes one input. */
    @FunctionalInterface
    interface Inputs<I> {
        I create(Shape shape) throws Exception;
    }

    /** Makes one input from a seeded generator. */
    @FunctionalInterface
    interface SeededInputs<I> {
        I create(Shape shape, RandomGenerator random) throws Exception;
    }

    /** The code to time. */
    @FunctionalInterface
    interface Call<I, R extends @Nullable Object> {
        R apply(I input) throws Exception;
    }

    /** Code to time that returns nothing. */
    @FunctionalInterface
    interface VoidCall<I> {
        void accept(I input) throws Exception;
    }

    /** Generates {@code count} tokens, telling the sink of each as it appears, and returns after the last. */
    @FunctionalInterface
    interface TokenGenerator<I> {
        void generate(I prompt, int count, TokenSink sink) throws Exception;
    }
}
