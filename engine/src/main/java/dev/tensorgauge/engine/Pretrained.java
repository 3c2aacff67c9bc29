package dev.tensorgauge.engine;

import dev.tensorgauge.engine.arch.Architecture;
import dev.tensorgauge.engine.arch.Decoder;
import dev.tensorgauge.engine.backend.Backend;
import dev.tensorgauge.engine.backend.BackendProvider;
import dev.tensorgauge.engine.checkpoint.Preset;
import dev.tensorgauge.engine.checkpoint.Source;
import dev.tensorgauge.engine.checkpoint.StoredTensor;
import dev.tensorgauge.engine.inference.Network;
import dev.tensorgauge.engine.weights.Scheme;
import dev.tensorgauge.hub.HubRepository;
import dev.tensorgauge.hub.HubSettings;
import dev.tensorgauge.internal.Require;
import dev.tensorgauge.model.Axis;
import dev.tensorgauge.model.Model;
import dev.tensorgauge.model.ModelFactory;
import dev.tensorgauge.model.ModelOrigin;
import dev.tensorgauge.model.ModelRecipe;
import dev.tensorgauge.model.Precision;
import dev.tensorgauge.model.Shape;
import dev.tensorgauge.model.Skill;
import dev.tensorgauge.model.Variant;
import dev.tensorgauge.profile.LoadProfile;
import dev.tensorgauge.profile.LoadTimes;
import dev.tensorgauge.profile.Span;
import dev.tensorgauge.text.Config;
import dev.tensorgauge.text.SentenceSetup;
import dev.tensorgauge.text.TaskHead;
import dev.tensorgauge.text.TextPipeline;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A Hugging Face checkpoint, to run on Tensorgauge's own backends. Making one reads nothing; files are read, and
 * downloaded if need be, when they are first needed. Thread-safe.
 *
 * <pre>{@code
 * Benchmark.of(Pretrained.of("sentence-transformers/all-MiniLM-L6-v2")).batchSizes(1, 8).run();
 * }</pre>
 */
public final class Pretrained implements Model {
    private static final int USUAL_LENGTH = 128;

    private final String name;
    private final String location;
    private final boolean randomWeights;
    private final boolean showsProgress;
    private @Nullable Source source;
    private @Nullable Architecture architecture;
    private @Nullable Scheme ownScheme;

    private Pretrained(String name, String location, boolean randomWeights, boolean showsProgress) {
        this.name = Require.named(name, "the model").strip();
        this.location = location;
        this.randomWeights = randomWeights;
        this.showsProgress = showsProgress;
    }

    /** A folder, one of the {@link #presets}, or a hub id, with {@code @revision} if not the main one. */
    public static Pretrained of(String model) {
        return new Pretrained(model, model, false, false);
    }

    public static Pretrained of(Path folder) {
        return new Pretrained(folder.toString(), folder.toAbsolutePath().toString(), false, false);
    }

    /** The short names of hub models whose configs are built in. */
    public static List<String> presets() {
        return Preset.all().stream().map(Preset::name).toList();
    }

    /** The same shape with seeded weights, which needs only the config; for a preset, no download at all. */
    public Pretrained withRandomWeights() {
        return new Pretrained(name, location, true, showsProgress);
    }

    /** The same model under another name in reports. */
    @Override
    public Pretrained named(String name) {
        return new Pretrained(name, location, randomWeights, showsProgress);
    }

    /** The same model, showing its downloads on standard error. */
    public Pretrained showingDownloads() {
        return new Pretrained(name, location, randomWeights, true);
    }

    /** Loads it at its own precision, on the CPU, with a thread for each processor. */
    public Session open() {
        return open(Variant.DEFAULT);
    }

    public Session open(Variant variant) {
        return load(variant, new LoadProfile());
    }

    @Override
    public Session load(Variant asked, LoadProfile profile) {
        try (Span _ = profile.phase(LoadProfile.OTHER)) {
            Variant variant = withDefaults(asked, Scheme.FP32);
            Scheme askedScheme = Scheme.of(Objects.requireNonNull(variant.precision()));
            BackendProvider provider = BackendProvider.named(Objects.requireNonNull(variant.backend()));
            // Opened first, so that it readies its kernels while the files are read.
            Backend backend = provider.open(Objects.requireNonNullElse(variant.threads(), 1));
            Checkpoint checkpoint;
            Scheme scheme;
            try {
                checkpoint = Checkpoint.read(source(), randomWeights, profile);
                scheme = asked.precision() == null
                        ? checkpoint.weights().savedScheme().orElse(askedScheme)
                        : askedScheme;
                checkpoint.weights().loadInto(backend, scheme, profile);
            } catch (RuntimeException | Error failure) {
                backend.close();
                throw failure;
            }
            Network network = new Network(
                    name,
                    checkpoint.architecture(),
                    checkpoint.weights().tied(),
                    scheme,
                    checkpoint.sentences(),
                    backend);
            List<String> warnings = new ArrayList<>(fallbacks(asked));
            warnings.addAll(checkpoint.warnings(scheme));
            return new Session(network, checkpoint, warnings, profile.snapshot());
        }
    }

    /**
     * Saves it at a precision into a new or empty folder, which {@link #of} loads with the same outputs.
     *
     * @return where the time went
     */
    public LoadTimes quantize(Precision precision, Path folder) throws IOException {
        Scheme scheme = Scheme.of(precision);
        String[] present = folder.toFile().list();
        if (Files.exists(folder) && (present == null || present.length > 0)) {
            throw new IllegalArgumentException(folder + " already exists and is not an empty folder; give a new one");
        }
        LoadProfile profile = new LoadProfile();
        try (Span _ = profile.phase(LoadProfile.OTHER)) {
            Checkpoint checkpoint = Checkpoint.read(source(), randomWeights, profile);
            checkpoint
                    .weights()
                    .savedScheme()
                    .filter(saved -> saved != Scheme.FP32)
                    .ifPresent(saved -> {
                        throw new IllegalArgumentException(name + " is already quantized to " + saved.precision()
                                + ", and the losses would add up; start from the original model");
                    });
            checkpoint.save(scheme, folder, profile);
        }
        return profile.snapshot();
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public Set<Axis> axes() {
        return architecture() instanceof Decoder
                ? EnumSet.complementOf(EnumSet.of(Axis.PARAMETERS))
                : EnumSet.complementOf(EnumSet.of(Axis.PARAMETERS, Axis.GENERATION));
    }

    @Override
    public Optional<Skill> skill() {
        if (architecture() instanceof Decoder) {
            return Optional.empty();
        }
        Config config = source().config(LoadProfile.off());
        SentenceSetup sentences = source().sentences(LoadProfile.off());
        TaskHead head = Checkpoint.headOf(config, sentences);
        boolean lacksItsHead = head == null
                && !sentences.isPooled()
                && TaskHead.classOf(config).isPresent();
        return lacksItsHead ? Optional.empty() : Optional.of(TextPipeline.skillOf(head));
    }

    @Override
    public Variant complete(Variant variant) {
        return withDefaults(variant, ownScheme());
    }

    @Override
    public List<String> fallbacks(Variant asked) {
        return Stream.concat(BackendChoice.of(asked.backend()).fallbacks().stream(), source().fallbacks().stream())
                .toList();
    }

    private static Variant withDefaults(Variant variant, Scheme own) {
        BackendChoice backend = BackendChoice.of(variant.backend());
        Integer threads = Objects.requireNonNullElse(
                variant.threads(), Runtime.getRuntime().availableProcessors());
        return new Variant(
                backend.name(),
                Objects.requireNonNullElse(variant.precision(), own.precision()),
                backend.takesThreads() ? threads : null);
    }

    /** Without a sequence length, 128, or as many as the model's positions leave room for. */
    @Override
    public Shape complete(Shape shape) {
        if (shape.hasSequenceLength()) {
            return shape;
        }
        Shape usual = Shape.of(
                shape.batchSize(), Math.clamp(architecture().maxTokens() - shape.newTokens(), 1, USUAL_LENGTH));
        return shape.newTokens() == 0 ? usual : usual.generating(shape.newTokens());
    }

    @Override
    public void check(Variant asked, Shape shape) {
        Variant variant = complete(asked);
        Scheme.of(Objects.requireNonNull(variant.precision()));
        BackendProvider.named(Objects.requireNonNull(variant.backend()));
        Network.checkLength(
                name, architecture(), shape.hasSequenceLength() ? shape.sequenceLength() : 1, shape.newTokens());
    }

    @Override
    public Optional<ModelRecipe> recipe() {
        // Vector code makes gigabytes of garbage until it is compiled, and none after. G1 would grow the heap for that,
        // and add hundreds of megabytes to the peak RSS whatever the model's size.
        // The last two have the JIT compile loops as it does under G1. Without them the kernels are up to a tenth
        // slower.
        List<String> flags =
                List.of("-XX:+UseSerialGC", "-Xmn16m", "-XX:+UseCountedLoopSafepoints", "-XX:LoopStripMiningIter=1000");
        return Optional.of(new ModelRecipe(
                Factory.class.getName(), List.of(name, source().pinned(), String.valueOf(randomWeights)), flags));
    }

    /** Empty with random weights. */
    @Override
    public Optional<ModelOrigin> origin() {
        if (randomWeights) {
            return Optional.empty();
        }
        LoadProfile off = LoadProfile.off();
        List<Path> files = Checkpoint.tensors(source(), source().sentences(off), off).tensors().values().stream()
                .map(StoredTensor::file)
                .distinct()
                .sorted()
                .toList();
        return Optional.of(ModelOrigin.ofFiles(files, List.of()));
    }

    private synchronized Source source() {
        if (source == null) {
            source = Source.of(
                    location,
                    randomWeights,
                    new HubSettings(System.getenv()),
                    HubRepository.Progress.shownIf(showsProgress));
        }
        return source;
    }

    private synchronized Architecture architecture() {
        if (architecture == null) {
            architecture = Architecture.of(source().config(LoadProfile.off()));
        }
        return architecture;
    }

    /**
     * A folder's weights are checked here too, so that a bad one is refused before anything runs. The hub's wait for
     * the load.
     */
    private synchronized Scheme ownScheme() {
        if (ownScheme == null) {
            ownScheme = source() instanceof Source.Folder
                    ? Checkpoint.read(source(), randomWeights, LoadProfile.off())
                            .weights()
                            .savedScheme()
                            .orElse(Scheme.FP32)
                    : Scheme.of(
                            Precision.of(source().config(LoadProfile.off()).text(Checkpoint.SAVED_PRECISION, "fp32")));
        }
        return ownScheme;
    }

    @Override
    public String toString() {
        return name;
    }

    /** Rebuilds a checkpoint in a fork, from its name, its location, and "true" for random weights. */
    public static final class Factory implements ModelFactory {
        @Override
        public Model create(List<String> arguments) {
            if (arguments.size() != 3) {
                throw new IllegalArgumentException("got the arguments " + arguments
                        + "; give a name, a location, and true or false for random weights");
            }
            return new Pretrained(arguments.get(0), arguments.get(1), Boolean.parseBoolean(arguments.get(2)), false);
        }
    }
}
