package dev.tensorgauge.model;

import dev.tensorgauge.profile.DeviceProbe;
import dev.tensorgauge.profile.LoadProfile;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.function.ToDoubleBiFunction;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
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

    /** What it makes of a text, if it answers a task. A run holds its labelled data against this before it loads anything. */
    default Optional<Skill> skill() {
        return Optional.empty();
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

    /** Present if its calls go to another process. */
    default Optional<Server> server() {
        return Optional.empty();
    }

    /** Which weights it has, for the report. A run asks once, when it has measured the model. */
    default Optional<ModelOrigin> origin() {
        return Optional.empty();
    }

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

    /**
     * The same model with these before its queries and its documents, in place of any prompts that its files name. Other
     * texts get the query's. The e5 models need "query: " and "passage: ".
     */
    default Model withPrompts(String query, String document) {
        return new PromptedModel(this, query, document);
    }

    /**
     * The model that the command's MODEL argument names: a hub id, a folder or a preset; an ONNX file, on this machine or
     * on the hub; {@code openai:URL#NAME}; or {@code factory:CLASS}. It needs the dependency that runs that kind.
     */
    static Model of(String model) {
        return of(model, false);
    }

    /** As {@link #of(String)}, showing any download on standard error if asked. */
    static Model of(String model, boolean showsDownloads) {
        return ModelNames.find(model, showsDownloads);
    }

    /**
     * Measures {@code call}. Its inputs are made outside the timed region and reused, and its results are consumed. If it
     * returns a future or a completion stage, it is timed until that completes.
     */
    static <I> Model of(String name, Inputs<I> inputs, Call<I, ?> call) {
        return ofSeeded(name, (shape, random) -> inputs.create(shape), call);
    }

    /** As {@link #of}, with inputs drawn from the run's seed. */
    static <I> Model ofSeeded(String name, SeededInputs<I> inputs, Call<I, ?> call) {
        return new LambdaModel<I>(name, Set.of(), inputs, (input, shape, tokens) -> call.apply(input), false);
    }

    /** Measures {@code call} on inputs of your own, which calls take in turn. Each counts as one sample. */
    static <I> Model ofInputs(String name, Collection<? extends I> inputs, Call<I, ?> call) {
        return new GivenInputsModel<I>(name, List.copyOf(inputs), call);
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

    /**
     * Measures a generator that takes a text, and may stop before {@code generate(n)} tokens. Its prompts are the run's
     * {@code texts(...)}, or else random words. Its figures are of chunks unless it calls {@link TokenSink#counted}.
     */
    static Model ofStreaming(String name, TokenGenerator<String> generator) {
        return new TextGenerator(name, false, (prompt, most, tokens) -> {
            generator.generate(prompt, most, tokens);
            return null;
        });
    }

    /** The same for a client that returns at once, so that its requests can overlap in an open loop. */
    static Model ofStreamingAsync(String name, AsyncTokenGenerator generator) {
        return new TextGenerator(name, true, generator::generate);
    }

    /** Measures a call on batches of the run's {@code texts(...)}, so that any tokenizing it does is timed. */
    static Model ofTexts(String name, Call<List<String>, ?> call) {
        return new TextModel(name, call);
    }

    /** For similarity, retrieval and reranking: {@code embed} gives a vector for each text of a batch. */
    static Model ofEmbedder(String name, Call<List<String>, float[][]> embed) {
        return new TaskModel(
                name,
                Skill.Kind.EMBEDDER,
                batch -> Stream.of(
                                embed.apply(batch.stream().map(TextInput::text).toList()))
                        .map(Prediction::ofEmbedding)
                        .toList());
    }

    /** For similarity and reranking: {@code score} is given the two texts of a pair, or a query and then a passage. */
    static Model ofScorer(String name, ToDoubleBiFunction<String, String> score) {
        return TaskModel.ofEach(
                name,
                Skill.Kind.SCORER,
                pair -> Prediction.ofScore(
                        score.applyAsDouble(pair.parts().get(0), pair.parts().get(1))));
    }

    /** For classification: {@code classify} gives a text's label. The two texts of a pair come with a tab between them. */
    static Model ofClassifier(String name, Call<String, String> classify) {
        return TaskModel.ofEach(
                name,
                Skill.Kind.CLASSIFIER,
                input -> Prediction.ofLabels(List.of(classify.apply(String.join("\t", input.parts())))));
    }

    /** For tagging: {@code tag} gives a tag for each word of a sentence. */
    static Model ofTagger(String name, Call<List<String>, List<String>> tag) {
        return TaskModel.ofEach(name, Skill.Kind.TAGGER, words -> Prediction.ofLabels(tag.apply(words.parts())));
    }

    /** For retrieval from an index of your own: {@code search} gives the ids of a query's documents, best first. */
    static Model ofRetriever(String name, Call<String, List<String>> search) {
        return TaskModel.ofEach(name, Skill.Kind.RETRIEVER, query -> Prediction.ofLabels(search.apply(query.text())));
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

    /** Starts to generate up to {@code most} tokens, telling the sink of each chunk. Its stage completes after the last. */
    @FunctionalInterface
    interface AsyncTokenGenerator {
        CompletionStage<?> generate(String prompt, int most, TokenSink sink) throws Exception;
    }
}
