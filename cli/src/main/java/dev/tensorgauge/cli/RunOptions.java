package dev.tensorgauge.cli;

import dev.tensorgauge.RunBuilder;
import dev.tensorgauge.internal.Units;
import dev.tensorgauge.model.Model;
import dev.tensorgauge.report.Report;
import dev.tensorgauge.run.BenchmarkException;
import dev.tensorgauge.run.ForkOptions;
import dev.tensorgauge.run.Prices;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The flags that bench and suite share. */
final class RunOptions {
    @Option(names = "--backend", paramLabel = "NAMES", description = "cpu (default), cuda, cuda:N or auto.")
    @Nullable
    String backends;

    @Option(names = "--threads", paramLabel = "N,N", description = "Threads for each call (default: all processors).")
    @Nullable
    String threads;

    @Option(
            names = "--generate",
            paramLabel = "N",
            description = "Generate exactly N tokens after each prompt; on a server, at most N (default: 128).")
    @Nullable
    Integer generate;

    @Mixin
    ModelOptions models = new ModelOptions();

    @Option(
            names = "--name",
            paramLabel = "NAME",
            description = "What reports call a model, in place of its path or id. Give one for each model, in order.")
    List<String> names = new ArrayList<>();

    @Option(
            names = "--param",
            paramLabel = "NAME=V,V",
            description = "Sweep a parameter of your own model, as in efSearch=16,64,256.")
    List<String> parameters = new ArrayList<>();

    @Option(
            names = "--threshold",
            paramLabel = "PERCENT",
            description = "The difference in speed that matters (default: 3%%).")
    @Nullable
    String threshold;

    @Option(names = "--no-turns", description = "Measure variants one after another, which gives wide intervals.")
    boolean noTurns;

    @Option(
            names = "--timeout",
            paramLabel = "TIME",
            description = "How long a call may take (default: 10m, and 60s under load).")
    @Nullable
    String timeout;

    @Option(
            names = "--resume",
            paramLabel = "FILE",
            description = "Go on from the .partial.json that an interrupted run left.")
    @Nullable
    Path resume;

    @Mixin
    InputOptions inputs = new InputOptions();

    @Mixin
    PoolOption pool = new PoolOption();

    @Option(
            names = "--query-prompt",
            paramLabel = "TEXT",
            description =
                    "What goes before each query or text, as e5 wants 'query: '. Give it once, or once for each model.")
    List<String> queryPrompts = new ArrayList<>();

    @Option(names = "--document-prompt", paramLabel = "TEXT", description = "What goes before each document, likewise.")
    List<String> documentPrompts = new ArrayList<>();

    @Option(
            names = "--budget",
            paramLabel = "LIMITS",
            description = "Hard limits, such as 'p99<50ms,rss<512MB,size<30MB,quality>0.8,drop<1%%,ttft.p99<500ms'.")
    @Nullable
    String budget;

    @Option(
            names = "--price",
            paramLabel = "input=X,output=Y|hour=Z",
            description = "The price of a million tokens, or of an hour. Give it once, or once for each model.")
    List<String> prices = new ArrayList<>();

    @Option(names = "--forks", paramLabel = "N", description = "Fresh JVMs for each variant; 0 runs in this one.")
    @Nullable
    Integer forks;

    @Option(names = "--fork-java", paramLabel = "PATH", description = "The Java of the forks (default: this one).")
    @Nullable
    Path forkJava;

    @Option(
            names = "--fork-class-path",
            paramLabel = "PATH",
            description = "The class path of the forks (default: this one).")
    @Nullable
    String forkClassPath;

    @Option(
            names = "--fork-flag",
            paramLabel = "FLAG",
            description = "One more JVM flag for the forks, as in --fork-flag=-Xmx1g.")
    List<String> forkFlags = new ArrayList<>();

    @Option(
            names = "--fork-timeout",
            paramLabel = "TIME",
            description = "How long a fork may be silent (default: 10m).")
    @Nullable
    String forkTimeout;

    @Option(
            names = "--time-budget",
            paramLabel = "TIME",
            description = "Skip whatever is left after this long, such as 10m.")
    @Nullable
    String timeBudget;

    @Option(names = "--seed", paramLabel = "N", description = "The seed of inputs, arrivals and samples.")
    @Nullable
    Long seed;

    @Option(
            names = {"-q", "--quiet"},
            description = "Show no progress.")
    boolean quiet;

    @Mixin
    Output output = new Output();

    List<Model> modelsOf(List<String> arguments) {
        models.endpoints.hasLabelledData = inputs.data != null;
        return models.all(arguments, forkClassPath, !quiet);
    }

    /** With their names and their prompts. */
    List<Model> named(List<Model> unnamed) {
        if (!names.isEmpty()
                && (names.size() != unnamed.size() || Set.copyOf(names).size() < names.size())) {
            throw new IllegalArgumentException("--name gives " + names + " for " + unnamed.size()
                    + (unnamed.size() == 1 ? " model" : " models") + "; give each model a name of its own, in order");
        }
        return IntStream.range(0, unnamed.size())
                .mapToObj(i -> {
                    String query = promptOf(queryPrompts, i, unnamed.size());
                    String document = promptOf(documentPrompts, i, unnamed.size());
                    Model model = (query + document).isEmpty()
                            ? unnamed.get(i)
                            : unnamed.get(i).withPrompts(query, document);
                    return names.isEmpty() ? model : model.named(names.get(i));
                })
                .toList();
    }

    private static String promptOf(List<String> prompts, int model, int models) {
        if (prompts.size() > 1 && prompts.size() != models) {
            throw new IllegalArgumentException("there are " + prompts.size() + " prompts of one kind for " + models
                    + " models; give one for all, or one for each in order, with '' for a model that keeps its own");
        }
        return prompts.isEmpty() ? "" : prompts.get(model % prompts.size());
    }

    void applyTo(RunBuilder<?> run) {
        output.check();
        Optional.ofNullable(backends)
                .ifPresent(list -> run.backends(Arguments.words(list).toArray(String[]::new)));
        Optional.ofNullable(threads).ifPresent(list -> run.threads(Arguments.integers(list, "--threads")));
        Optional.ofNullable(generate).ifPresent(run::generate);
        inputs.applyTo(run);
        pool.applyTo(run::inputPool, run::freshInputs);
        Optional.ofNullable(budget).ifPresent(run::budget);
        Optional.ofNullable(timeBudget).ifPresent(time -> run.timeBudget(Arguments.duration(time, "--time-budget")));
        Optional.ofNullable(timeout).ifPresent(time -> run.timeout(Arguments.duration(time, "--timeout")));
        Optional.ofNullable(seed).ifPresent(run::seed);
        Optional.ofNullable(threshold).ifPresent(text -> run.threshold(Arguments.fraction(text, "--threshold")));
        Arguments.parameters(parameters, "--param").forEach((name, values) -> run.parameter(name, values));
        run.prices(prices.stream().map(RunOptions::pricesIn).toArray(Prices[]::new));
        run.takeTurns(!noTurns);
        applyForks(run);
        if (!quiet) {
            run.showProgress();
        }
    }

    private static Prices pricesIn(String text) {
        Map<String, Double> prices = new HashMap<>();
        for (String part : Arguments.words(text)) {
            if (!part.matches("(input|output|hour)=.+")) {
                throw new IllegalArgumentException(
                        "--price has '" + part + "'; write it like input=0.15,output=0.60 or hour=2.50");
            }
            prices.put(
                    part.substring(0, part.indexOf('=')),
                    Arguments.number(part.substring(part.indexOf('=') + 1), "--price"));
        }
        return new Prices(
                prices.getOrDefault("input", 0.0),
                prices.getOrDefault("output", 0.0),
                prices.getOrDefault("hour", 0.0));
    }

    private void applyForks(RunBuilder<?> run) {
        ForkOptions options = VectorModule.forkOptions().plusFlags(forkFlags.toArray(String[]::new));
        options = forkJava == null ? options : options.withJava(forkJava);
        options = forkClassPath == null ? options : options.withClassPath(forkClassPath);
        options =
                forkTimeout == null ? options : options.withTimeout(Arguments.duration(forkTimeout, "--fork-timeout"));
        run.forkOptions(options);
        if (forks != null) {
            run.forks(forks);
        } else if (forkJava != null || forkClassPath != null || forkTimeout != null || !forkFlags.isEmpty()) {
            run.forks(1);
        }
    }

    /** As {@link #finish}, keeping the finished rows in a file until the report is written. */
    int finishSafely(RunBuilder<?> run, ToIntFunction<Report> exitCode) {
        try (SafetyNet net = resume == null ? SafetyNet.beside(output.file) : SafetyNet.resuming(resume)) {
            run.journal(net.file());
            int code = finish(run::run, exitCode);
            net.release();
            return code;
        }
    }

    /** Runs, writes the report even if nothing succeeded, and returns the exit code. */
    int finish(Supplier<Report> run, ToIntFunction<Report> exitCode) {
        Report report;
        try {
            report = run.get();
        } catch (BenchmarkException nothingSucceeded) {
            output.write(nothingSucceeded.report());
            throw nothingSucceeded;
        }
        output.write(report);
        if (output.file == null
                && !Set.of("text", "details").contains(output.writer().name())) {
            report.results().stream()
                    .flatMap(row -> Stream.concat(Stream.ofNullable(row.reason()), row.warnings().stream()))
                    .distinct()
                    .forEach(warning -> System.err.println("warning: " + Units.printable(warning)));
        }
        return exitCode.applyAsInt(report);
    }
}
