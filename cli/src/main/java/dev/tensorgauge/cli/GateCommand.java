package dev.tensorgauge.cli;

import dev.tensorgauge.Comparison;
import dev.tensorgauge.internal.ServerNames;
import dev.tensorgauge.model.Model;
import dev.tensorgauge.model.ModelRecipe;
import dev.tensorgauge.model.Precision;
import dev.tensorgauge.model.Shape;
import dev.tensorgauge.model.Variant;
import dev.tensorgauge.run.Contender;
import dev.tensorgauge.run.ForkOptions;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code tensorgauge gate}. */
@Command(
        name = "gate",
        description =
                "Run two models or two builds in live JVMs that take turns, and say whether the new one is slower.",
        footerHeading = "%nExamples:%n",
        footer = {
            "  tensorgauge gate minilm-l6 --base-precision fp32 --new-precision int8",
            "  tensorgauge gate ./model-v1 ./model-v2 --threshold 5%%",
            "  tensorgauge gate factory:com.acme.RankerFactory --base-class-path old.jar --new-class-path new.jar"
        })
final class GateCommand implements Callable<Integer> {
    @Parameters(index = "0", paramLabel = "BASE", description = ModelOptions.KINDS + ".")
    String baseline = "";

    @Parameters(
            index = "1",
            arity = "0..1",
            paramLabel = "NEW",
            description = "The same for the candidate (default: BASE).")
    @Nullable
    String candidate;

    @Option(
            names = "--base-class-path",
            paramLabel = "PATH",
            description = "The baseline's build (default: this command's own).")
    @Nullable
    String baseClassPath;

    @Option(names = "--new-class-path", paramLabel = "PATH", description = "The candidate's build.")
    @Nullable
    String newClassPath;

    @Option(names = "--base-precision", paramLabel = "P", description = "The baseline's precision.")
    @Nullable
    String basePrecision;

    @Option(names = "--new-precision", paramLabel = "P", description = "The candidate's precision.")
    @Nullable
    String newPrecision;

    @Option(
            names = "--base-flag",
            paramLabel = "FLAG",
            description = "A JVM flag for the baseline, as in --base-flag=-Xmx1g.")
    List<String> baseFlags = new ArrayList<>();

    @Option(names = "--new-flag", paramLabel = "FLAG", description = "A JVM flag for the candidate.")
    List<String> newFlags = new ArrayList<>();

    @Option(names = "--batch-sizes", paramLabel = "N,N", description = "Batch sizes (default: 1).")
    String batchSizes = "1";

    @Option(names = "--seq-lengths", paramLabel = "N,N", description = "Sequence lengths (default: the model's own).")
    @Nullable
    String lengths;

    @Option(names = "--generate", paramLabel = "N", description = "Generate exactly N tokens after each prompt.")
    @Nullable
    Integer generate;

    @Option(names = "--threads", paramLabel = "N", description = "Threads for each call (default: all processors).")
    @Nullable
    Integer threads;

    @Option(names = "--backend", paramLabel = "NAME", description = "cpu (default), cuda, cuda:N or auto.")
    @Nullable
    String backend;

    @Mixin
    ModelOptions models = new ModelOptions();

    @Mixin
    FigureOptions figures = new FigureOptions();

    @Mixin
    PoolOption pool = new PoolOption();

    @Option(
            names = "--check-outputs",
            paramLabel = "TOLERANCE",
            description = "Also fail if results differ by more than this share of the largest, such as 0.1%% or 0.")
    @Nullable
    String outputTolerance;

    @Option(names = "--timeout", paramLabel = "TIME", description = "How long a call may take (default: 10m).")
    @Nullable
    String timeout;

    @Option(names = "--time-budget", paramLabel = "TIME", description = "Judge the pairs so far after this long.")
    @Nullable
    String timeBudget;

    @Option(
            names = "--pairs",
            paramLabel = "N",
            description = "Fresh pairs of JVMs (default: 5, and up to 12 while inconclusive).")
    @Nullable
    Integer pairs;

    @Option(
            names = "--time-per-pair",
            paramLabel = "TIME",
            description = "How long each pair takes turns (default: 2s).")
    @Nullable
    String timePerPair;

    @Option(
            names = "--warmup",
            paramLabel = "N",
            description = "Exactly N warm-up calls (default: until each JVM is steady).")
    @Nullable
    Integer warmup;

    @Option(names = "--seed", paramLabel = "N", description = "The seed of inputs and of the order of turns.")
    @Nullable
    Long seed;

    @Mixin
    Output output = new Output();

    @Override
    public Integer call() {
        output.checkForComparison();
        String other = Objects.requireNonNullElse(candidate, baseline);
        // A factory is built in its own JVM alone.
        List<String> known = Stream.of(baseline, other)
                .filter(model -> ModelRecipe.parse(model).isEmpty())
                .toList();
        Iterator<Model> built = (known.isEmpty() ? List.<Model>of() : models.all(known, null, true)).iterator();
        // Fresh JVMs would not make a server's instances fresh, so two clients fork only if their JVMs are to differ.
        boolean staysHere = ServerNames.isServer(baseline) && ServerNames.isServer(other) && !namesAJvm();
        Contender before = staysHere ? Contender.of(built.next()) : forked(baseline, built, baseClassPath, baseFlags);
        Contender after = staysHere ? Contender.of(built.next()) : forked(other, built, newClassPath, newFlags);
        Comparison comparison = Comparison.of(
                        before.withVariant(variant(basePrecision)), after.withVariant(variant(newPrecision)))
                .shapes(shapes())
                .showProgress();
        pool.applyTo(comparison::inputPool, comparison::freshInputs);
        figures.applyTo(comparison::threshold, comparison::threshold, comparison::figures);
        Optional.ofNullable(outputTolerance)
                .ifPresent(text -> comparison.checkOutputs(
                        text.strip().matches("0%?") ? 0 : Arguments.fraction(text, "--check-outputs")));
        Optional.ofNullable(timeout).ifPresent(time -> comparison.timeout(Arguments.duration(time, "--timeout")));
        Optional.ofNullable(timeBudget)
                .ifPresent(time -> comparison.timeBudget(Arguments.duration(time, "--time-budget")));
        Optional.ofNullable(seed).ifPresent(comparison::seed);
        Optional.ofNullable(pairs).ifPresent(comparison::pairs);
        Optional.ofNullable(warmup).ifPresent(comparison::warmup);
        Optional.ofNullable(timePerPair)
                .ifPresent(time -> comparison.timePerPair(Arguments.duration(time, "--time-per-pair")));
        return output.write(comparison.run());
    }

    private boolean namesAJvm() {
        return baseClassPath != null || newClassPath != null || !baseFlags.isEmpty() || !newFlags.isEmpty();
    }

    private static Contender forked(
            String model, Iterator<Model> built, @Nullable String classPath, List<String> flags) {
        ForkOptions jvm = VectorModule.forkOptions().plusFlags(flags.toArray(String[]::new));
        jvm = classPath == null ? jvm : jvm.withClassPath(classPath);
        Optional<ModelRecipe> recipe = ModelRecipe.parse(model);
        return recipe.isPresent()
                ? Contender.of(recipe.get(), jvm)
                : Contender.of(built.next()).withJvm(jvm);
    }

    private Variant variant(@Nullable String precision) {
        return new Variant(backend, precision == null ? null : Precision.of(precision), threads);
    }

    private Shape[] shapes() {
        return IntStream.of(Arguments.integers(batchSizes, "--batch-sizes"))
                .boxed()
                .flatMap(batch -> lengths == null
                        ? Stream.of(Shape.of(batch))
                        : IntStream.of(Arguments.integers(lengths, "--seq-lengths"))
                                .mapToObj(length -> Shape.of(batch, length)))
                .map(shape -> generate == null ? shape : shape.generating(generate))
                .toArray(Shape[]::new);
    }
}
