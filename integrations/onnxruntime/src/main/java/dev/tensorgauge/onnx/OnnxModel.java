package dev.tensorgauge.onnx;

import static java.util.Objects.requireNonNull;

import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import dev.tensorgauge.hub.HubSettings;
import dev.tensorgauge.hub.OnnxNames;
import dev.tensorgauge.internal.Host;
import dev.tensorgauge.internal.Json;
import dev.tensorgauge.internal.Require;
import dev.tensorgauge.model.Axis;
import dev.tensorgauge.model.LoadedModel;
import dev.tensorgauge.model.Model;
import dev.tensorgauge.model.ModelFactory;
import dev.tensorgauge.model.ModelOrigin;
import dev.tensorgauge.model.ModelProvider;
import dev.tensorgauge.model.ModelRecipe;
import dev.tensorgauge.model.Precision;
import dev.tensorgauge.model.Shape;
import dev.tensorgauge.model.Skill;
import dev.tensorgauge.model.Variant;
import dev.tensorgauge.profile.LoadProfile;
import dev.tensorgauge.text.Config;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An ONNX model, measured on the ONNX Runtime of your class path. Immutable.
 *
 * <pre>{@code
 * Benchmark.of(OnnxModel.of(Path.of("model.onnx"))).batchSizes(1, 8).run();
 * }</pre>
 *
 * <p>Inputs are made from the names, types and axes that the model declares. Texts need the dependency
 * {@code tensorgauge-tokenizers} and a {@code tokenizer.json}, which is found beside the file or a folder above it.
 */
public final class OnnxModel implements Model {
    private static final String BACKEND = "onnxruntime";

    /** The key of a lone file, whose precision nobody has named. */
    private static final String UNNAMED = "";

    private final Description description;
    private final @Nullable OrtSession givenSession;
    private final @Nullable Options options;
    private @Nullable InputSizes inputs;
    private Optional<MainOutput> output = Optional.empty();

    /** Sets up each session that is opened, with an execution provider say. */
    @FunctionalInterface
    public interface Options {
        void apply(OrtSession.SessionOptions options) throws OrtException;
    }

    private OnnxModel(Description description, @Nullable OrtSession givenSession, @Nullable Options options) {
        Require.named(description.name(), "the model's name");
        this.description = description;
        this.givenSession = givenSession;
        this.options = options;
    }

    /** One file. Its rows have no precision, since a file doesn't say. */
    public static OnnxModel of(Path file) {
        return ofFile(file.toString(), file);
    }

    /**
     * A file by its path; or one on the hub, as {@code owner/name/onnx/model.onnx} or by its URL, which is downloaded now
     * with its external data, tokenizer and pooling files. Several are written {@code fp32=a.onnx,int8=b.onnx}.
     */
    public static OnnxModel of(String model) {
        return OnnxNaming.read(model, new HubSettings(System.getenv()), false);
    }

    static OnnxModel ofFile(String name, Path file) {
        return ofFiles(name, Map.of(UNNAMED, file));
    }

    /** Files of one model by their precision: variants for a suite, accuracy, a comparison or a search. */
    public static OnnxModel of(String name, Map<Precision, Path> files) {
        Require.atLeast(1, files.size(), "the count of files");
        return ofFiles(
                name,
                files.entrySet().stream()
                        .collect(Collectors.toMap(file -> file.getKey().name(), Map.Entry::getValue)));
    }

    /** A session of your own, which stays open. It can't be forked, and has no load time or time by op. */
    public static OnnxModel of(String name, OrtSession session) {
        return new OnnxModel(Description.of(name, Map.of()), requireNonNull(session), null);
    }

    private static OnnxModel ofFiles(String name, Map<String, Path> files) {
        return new OnnxModel(Description.of(name, files), null, null);
    }

    OnnxModel foundAt(List<OnnxLocation> locations) {
        TextFolder.Original original = locations.stream()
                .flatMap(each -> Stream.ofNullable(each.original()))
                .findFirst()
                .orElse(null);
        List<String> fallbacks = locations.stream()
                .flatMap(each -> each.fallbacks().stream())
                .distinct()
                .toList();
        return new OnnxModel(
                description.withTexts(description.tokenizer(), original).withFallbacks(fallbacks),
                givenSession,
                options);
    }

    public OnnxModel withTokenizer(Path tokenizerJson) {
        if (!Files.isRegularFile(tokenizerJson)) {
            throw new IllegalArgumentException(tokenizerJson + " is not a file; give a tokenizer.json");
        }
        String path = tokenizerJson.toAbsolutePath().toString();
        return new OnnxModel(description.withTexts(path, description.original()), givenSession, options);
    }

    /** Sizes a dynamic axis by its name, such as "height", or if it has none as "input[2]". */
    public OnnxModel withDimension(String axis, int size) {
        return with(
                description
                        .inputs()
                        .withDimension(
                                Require.named(axis, "the axis"), Require.atLeast(0, size, "the size of " + axis)),
                description.runtime());
    }

    /** Fills an input with one value, or with one for each of its elements. */
    public OnnxModel withValues(String input, double... values) {
        Require.atLeast(1, values.length, "the count of values of " + input);
        return with(
                description
                        .inputs()
                        .withValues(
                                Require.named(input, "the input"),
                                DoubleStream.of(values).boxed().toList()),
                description.runtime());
    }

    /** Names the input that takes token ids, if it is not called like input_ids. */
    public OnnxModel withTokenInput(String input) {
        return with(
                description.inputs().withTokenInput(Require.named(input, "the token input")), description.runtime());
    }

    /**
     * Real inputs, for timing and for accuracy: .npz files, .npy files that are named for their inputs, or ONNX's own
     * test_data_set folders. Batches are cut from their samples.
     */
    public OnnxModel withInputs(Path... paths) {
        Require.atLeast(1, paths.length, "the count of files of inputs");
        for (Path path : paths) {
            if (!Files.exists(path)) {
                throw new IllegalArgumentException(path + " does not exist; check the path");
            }
        }
        return with(
                description
                        .inputs()
                        .withFiles(Stream.of(paths)
                                .map(path -> path.toAbsolutePath().normalize().toString())
                                .toList()),
                description.runtime());
    }

    /** The level of graph optimization: "none", "basic", "extended", or the runtime's default of "all". */
    public OnnxModel withOptimization(String level) {
        requireNoSession();
        return with(
                description.inputs(),
                new RuntimeSettings(
                        level.strip().toLowerCase(Locale.ROOT),
                        description.runtime().provider()));
    }

    /** An execution provider at its default settings, such as "cuda", if your ONNX Runtime has it. */
    public OnnxModel withProvider(String provider) {
        requireNoSession();
        RuntimeSettings runtime = new RuntimeSettings(
                description.runtime().optimization(), provider.strip().toLowerCase(Locale.ROOT));
        runtime.requireAvailable();
        return with(description.inputs(), runtime);
    }

    private OnnxModel with(InputSettings settings, RuntimeSettings runtime) {
        return new OnnxModel(description.with(settings, runtime), givenSession, options);
    }

    private void requireNoSession() {
        if (givenSession != null) {
            throw new IllegalArgumentException(
                    name() + " is an open session, which has its options already; give a file");
        }
    }

    /** Your own session options; the run sets the thread count after them. To fork it, call this in a {@link ModelFactory}. */
    public OnnxModel withOptions(Options options) {
        requireNoSession();
        return new OnnxModel(description, null, requireNonNull(options));
    }

    @Override
    public boolean profilesOnACopy() {
        return givenSession == null;
    }

    @Override
    public boolean takesSequenceLength() {
        return inputs().takesAnyLength();
    }

    @Override
    public synchronized Optional<Skill> skill() {
        Optional<Config> config = description.textFolder().flatMap(folder -> folder.config("config.json"));
        return inputs().takesTokens() && !inputs().isCausal()
                ? output.flatMap(main -> main.skill(config))
                : Optional.empty();
    }

    /** Those that have a file. */
    @Override
    public List<Precision> precisions() {
        return description.files().keySet().stream()
                .filter(name -> !name.equals(UNNAMED))
                .map(Precision::of)
                .sorted(Comparator.comparing(precision -> !precision.equals(Precision.FP32)))
                .toList();
    }

    /** The only batch size that it takes, if it has no dynamic batch axis. */
    public OptionalInt fixedBatchSize() {
        return inputs().fixedBatch();
    }

    @Override
    public String name() {
        return description.name();
    }

    @Override
    public Set<Axis> axes() {
        Set<Axis> axes = EnumSet.of(Axis.TEXTS);
        if (givenSession == null) {
            axes.add(Axis.THREADS);
        }
        if (!precisions().isEmpty()) {
            axes.add(Axis.PRECISION);
        }
        return axes;
    }

    @Override
    public Variant complete(Variant variant) {
        // Left to itself, ONNX Runtime counts the machine's cores and not the container's. A user's options may set
        // them.
        Integer usualThreads =
                givenSession == null && options == null ? Runtime.getRuntime().availableProcessors() : null;
        return new Variant(
                BACKEND,
                variant.precision() != null || precisions().isEmpty()
                        ? variant.precision()
                        : precisions().get(0),
                variant.threads() != null ? variant.threads() : usualThreads);
    }

    @Override
    public List<String> fallbacks(Variant asked) {
        Integer threads = asked.threads() == null ? complete(asked).threads() : null;
        Integer cores = Host.physicalCores();
        List<String> fallbacks = new ArrayList<>(description.fallbacks());
        if (threads != null && cores != null && !threads.equals(cores)) {
            fallbacks.add("it ran on this JVM's " + threads
                    + " processors, where ONNX Runtime by itself takes the machine's " + cores
                    + " physical cores; deploy with the thread count that you measure");
        }
        return fallbacks;
    }

    @Override
    public Shape complete(Shape shape) {
        return inputs().complete(shape);
    }

    @Override
    public void check(Variant variant, Shape shape) {
        if (givenSession == null) {
            fileOf(complete(variant));
        }
        inputs().check(shape);
    }

    @Override
    public LoadedModel load(Variant asked, LoadProfile profile) throws OrtException {
        Variant variant = complete(asked);
        SharedSession session = givenSession != null
                ? SharedSession.borrow(givenSession)
                : SharedSession.open(fileOf(variant), optionsFor(variant.threads()), profile);
        return new LoadedOnnx(
                session,
                name(),
                description.inputs(),
                description.runtime().described(),
                description.textFolder().orElse(null));
    }

    private Options optionsFor(@Nullable Integer threads) {
        return settings -> {
            description.runtime().apply(settings);
            if (options != null) {
                options.apply(settings);
            }
            if (threads != null) {
                settings.setIntraOpNumThreads(threads);
            }
        };
    }

    private Path fileOf(Variant variant) {
        String file = description.files().get(Objects.toString(variant.precision(), UNNAMED));
        if (file == null) {
            throw new IllegalArgumentException(
                    name() + " has no file for " + variant.precision() + "; use one of " + precisions());
        }
        return Path.of(file);
    }

    /** Only a session tells a file's inputs, so the first question opens one, unoptimized, and closes it again. */
    private synchronized InputSizes inputs() {
        if (inputs == null) {
            Options quick = settings -> {
                optionsFor(1).apply(settings);
                settings.setOptimizationLevel(OrtSession.SessionOptions.OptLevel.NO_OPT);
            };
            try (SharedSession session = givenSession != null
                    ? SharedSession.borrow(givenSession)
                    : SharedSession.open(fileOf(complete(Variant.DEFAULT)), quick, LoadProfile.off())) {
                output = session.mainOutput();
                inputs = session.inputMaker(name(), description.inputs()).sizes;
            } catch (OrtException e) {
                throw new IllegalStateException("could not read the inputs of " + name() + ": " + e.getMessage(), e);
            }
        }
        return inputs;
    }

    @Override
    public Optional<ModelOrigin> origin() {
        return givenSession == null ? Optional.of(description.origin()) : Optional.empty();
    }

    @Override
    public Optional<ModelRecipe> recipe() {
        // A journal knows a model by its recipe, which must be the same whether or not the hub answered.
        String argument = Json.write(description.withFallbacks(List.of()));
        return givenSession != null || options != null
                ? Optional.empty()
                : Optional.of(new ModelRecipe(Factory.class.getName(), List.of(argument)));
    }

    /** Offers ONNX files to {@link Model#of(String)}. */
    public static final class Provider implements ModelProvider {
        @Override
        public Optional<Model> find(String model, boolean showsDownloads) {
            return OnnxNames.isOnnx(model)
                    ? Optional.of(OnnxNaming.read(model, new HubSettings(System.getenv()), showsDownloads))
                    : Optional.empty();
        }
    }

    /** Rebuilds a model in a fork, from the argument of its {@link #recipe}. */
    public static final class Factory implements ModelFactory {
        @Override
        public Model create(List<String> arguments) {
            return new OnnxModel(
                    Json.read(String.join("", arguments), Description.class, "an ONNX model's recipe"), null, null);
        }
    }
}
