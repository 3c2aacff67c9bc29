package dev.tensorgauge;

import dev.tensorgauge.harness.plan.Axes;
import dev.tensorgauge.harness.plan.Conduct;
import dev.tensorgauge.harness.plan.Hooks;
import dev.tensorgauge.harness.plan.Job;
import dev.tensorgauge.harness.plan.Pacing;
import dev.tensorgauge.harness.plan.Pooling;
import dev.tensorgauge.harness.plan.Traffic;
import dev.tensorgauge.internal.Require;
import dev.tensorgauge.internal.TextColumn;
import dev.tensorgauge.internal.TextFiles;
import dev.tensorgauge.model.InputSource;
import dev.tensorgauge.model.Model;
import dev.tensorgauge.model.Precision;
import dev.tensorgauge.model.Shape;
import dev.tensorgauge.profile.NanoClock;
import dev.tensorgauge.quality.Dataset;
import dev.tensorgauge.quality.Scoring;
import dev.tensorgauge.report.Report;
import dev.tensorgauge.run.BenchmarkException;
import dev.tensorgauge.run.Budget;
import dev.tensorgauge.run.ForkOptions;
import dev.tensorgauge.run.Metric;
import dev.tensorgauge.run.Prices;
import dev.tensorgauge.run.RunListener;
import dev.tensorgauge.run.StoppingRule;
import java.lang.reflect.Array;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The options that {@link Benchmark} and {@link Suite} share. Each setter refuses a bad value. Not thread-safe. */
public abstract sealed class RunBuilder<B extends RunBuilder<B>> permits Benchmark, Suite {
    List<String> texts = List.of();

    @Nullable
    Budget budget;

    @Nullable
    InputSource textSource;

    private final Map<String, List<String>> parameters = new LinkedHashMap<>();
    private final List<RunListener> listeners = new ArrayList<>();
    private final List<Metric> metrics = new ArrayList<>();
    private @Nullable LabelledData data;
    private @Nullable Dataset dataAsRead;
    private List<String> backends = List.of();
    private List<Integer> threads = List.of();
    private List<Prices> prices = List.of();
    private int newTokens;
    private double threshold = 0.03;
    private boolean takesTurns = true;
    private @Nullable Integer forks;
    private ForkOptions forkOptions = ForkOptions.inherited();
    private @Nullable Duration timeBudget;
    private @Nullable Duration timeout;
    private @Nullable Path journal;
    private @Nullable Path project;
    private Pooling pooling = Pooling.USUAL;
    private long seed = 42;
    private NanoClock clock = NanoClock.SYSTEM;

    RunBuilder() {}

    abstract B self();

    /**
     * Runs, and returns the rows that finished beside those that failed or were skipped.
     *
     * @throws IllegalArgumentException if bad input kept every row from running
     * @throws BenchmarkException if no row succeeded for any other reason
     */
    public abstract Report run();

    /** Backends by name: "cpu", "cuda", "cuda:1", or "auto" for a GPU if there is one. */
    public B backends(String... names) {
        this.backends = Require.axis(
                Stream.of(names)
                        .map(name -> Require.named(name, "a backend").strip().toLowerCase(Locale.ROOT))
                        .toList(),
                "backend");
        return self();
    }

    /** Threads that work on one call. */
    public B threads(int... counts) {
        this.threads = Require.counts(counts, "thread count");
        return self();
    }

    /**
     * Sweeps a setting of your own over these values, which a model of
     * {@link dev.tensorgauge.model.Model#ofParameters} reads as text. Several parameters are crossed.
     */
    public B parameter(String name, Object... values) {
        List<String> texts = Stream.of(values)
                .flatMap(RunBuilder::items)
                .map(String::valueOf)
                .toList();
        Require.parameters(Map.of(name, ""));
        parameters.put(name, Require.axis(texts, "value of " + name));
        return self();
    }

    /** An array or a list that was given as one argument stands for its items. */
    private static Stream<?> items(Object value) {
        if (value.getClass().isArray()) {
            return IntStream.range(0, Array.getLength(value)).mapToObj(i -> Array.get(value, i));
        }
        return value instanceof Collection<?> values ? values.stream() : Stream.of(value);
    }

    /** The difference in speed that matters, as a fraction; 0.03 by default. */
    public B threshold(double fraction) {
        threshold = Require.fraction(fraction, "the threshold");
        return self();
    }

    /**
     * Whether rows that will be compared are loaded side by side and take turns, as they do by default. Turn it off for
     * variants that share state, such as a static setting; they are then unpaired, and get wide intervals.
     */
    public B takeTurns(boolean takesTurns) {
        this.takesTurns = takesTurns;
        return self();
    }

    /** Makes each call generate exactly so many tokens after its prompt; for a server, at most so many. */
    public B generate(int tokens) {
        this.newTokens = Require.atLeast(1, tokens, "the count of tokens to generate");
        return self();
    }

    /** The user's own texts, for accuracy. A benchmark without labelled data also replays them as its inputs, at their real lengths. */
    public B texts(List<String> texts) {
        Require.atLeast(1, texts.size(), "the count of texts");
        this.texts = texts.stream().map(Require::text).toList();
        textSource = null;
        return self();
    }

    /** The same from a file, as {@code Texts.read} reads it. The report says which column was used. */
    public B textsFrom(Path file) {
        return textsFrom(file, null, null);
    }

    /**
     * The same, from a column of your choice.
     *
     * @param column its name, or its number from 1; null takes the one with a usual name
     * @param hasHeader null leaves it to be judged from the first row
     */
    public B textsFrom(Path file, @Nullable String column, @Nullable Boolean hasHeader) {
        TextColumn read = TextColumn.read(file, column, hasHeader);
        texts(read.texts());
        textSource = new InputSource("texts", null, read.source());
        return self();
    }

    /**
     * How many inputs are made for a lambda's calls to take in turn; 8 by default. Use many where repeats are faster, as in
     * a search of a large index.
     */
    public B inputPool(int size) {
        pooling = Pooling.of(size);
        return self();
    }

    /** Makes a new input for each of a lambda's calls, outside the timing. Use it if a call changes or remembers its input. */
    public B freshInputs() {
        pooling = Pooling.FRESH;
        return self();
    }

    /** Measures each variant's quality on labelled examples, and its latency on the same ones. */
    public B data(LabelledData data) {
        this.data = Objects.requireNonNull(data);
        dataAsRead = null;
        return self();
    }

    /** The same, for a file or folder that needs no options; see {@link LabelledData#of(Path)}. */
    public B data(Path path) {
        return data(LabelledData.of(path));
    }

    /** Adds a metric of your own to those of the data's task. */
    public B metric(Metric metric) {
        metrics.add(Objects.requireNonNull(metric));
        return self();
    }

    /** Hard limits, such as "p99&lt;50ms,rss&lt;512MB"; see {@link Budget}. */
    public B budget(String budget) {
        return budget(Budget.parse(budget));
    }

    public B budget(Budget budget) {
        this.budget = budget;
        return self();
    }

    /** What the models cost to use, for each row's cost of a million tokens: one price for all, or one for each in order. */
    public B prices(Prices... prices) {
        this.prices = List.of(prices);
        return self();
    }

    Map<String, Prices> pricesOf(List<Model> models) {
        if (prices.size() > 1 && prices.size() != models.size()) {
            throw new IllegalArgumentException("there are " + prices.size() + " prices for " + models.size()
                    + " models; give one for all, or one for each");
        }
        Map<String, Prices> byModel = new HashMap<>();
        for (int i = 0; i < models.size() && !prices.isEmpty(); i++) {
            byModel.put(models.get(i).name(), prices.get(i % prices.size()));
        }
        return byModel;
    }

    /** Runs each variant in so many fresh JVMs, and pools their calls; 0 runs it in this one. */
    public B forks(int count) {
        this.forks = Require.atLeast(0, count, "the count of forks");
        return self();
    }

    public B forkOptions(ForkOptions options) {
        this.forkOptions = Objects.requireNonNull(options);
        return self();
    }

    /** Cuts the run short after this long; rows that it didn't reach are skipped. */
    public B timeBudget(Duration limit) {
        this.timeBudget = Require.positive(limit, "the time budget");
        return self();
    }

    /**
     * How long one call may take. By default that is 60 s for an asynchronous call or a request under load, and 10
     * minutes for any other. Once it is given, each variant is loaded and called on a thread of its own, so that even one
     * that ignores an interrupt can be left behind.
     */
    public B timeout(Duration timeout) {
        this.timeout = Require.positive(timeout, "the timeout");
        return self();
    }

    /**
     * Keeps the finished rows in a file that {@link Report#load} opens, so that a kill loses none. If an earlier run with the
     * same settings left the file, its rows are taken over and only the rest are measured. Delete it to start afresh.
     */
    public B journal(Path file) {
        TextFiles.requireWritable(file);
        this.journal = file;
        return self();
    }

    /** A folder in the git checkout whose commit the report names; by default the working folder. */
    public B project(Path folder) {
        if (!Files.isDirectory(folder)) {
            throw new IllegalArgumentException(folder + " is not a folder; give one in your project's checkout");
        }
        project = folder;
        return self();
    }

    /** The seed of inputs, arrival times and samples of data. */
    public B seed(long seed) {
        this.seed = seed;
        return self();
    }

    public B listener(RunListener listener) {
        listeners.add(Objects.requireNonNull(listener));
        return self();
    }

    /** Shows progress on standard error. */
    public B showProgress() {
        return listener(RunListener.progressOnStandardError());
    }

    public B clock(NanoClock clock) {
        this.clock = Objects.requireNonNull(clock);
        return self();
    }

    Axes axes(List<Precision> precisions, List<Shape> shapes, List<Traffic> loads) {
        return new Axes(backends, precisions, threads, new LinkedHashMap<>(parameters), shapes, newTokens, loads);
    }

    /** Null without labelled data, which is read only the first time. */
    @Nullable
    Scoring scoring(List<Model> models, @Nullable Budget limits) {
        Set<String> figures = limits == null ? Set.of() : limits.figures();
        if (data == null) {
            if (!metrics.isEmpty() || figures.stream().anyMatch(figure -> figure.matches("drop|quality.*"))) {
                throw new IllegalArgumentException((metrics.isEmpty()
                                ? "budget " + limits
                                : "the metric " + metrics.get(0).name())
                        + " needs labelled data, and there is none; give some with --data, or data(...) in Java");
            }
            return null;
        }
        if (dataAsRead == null) {
            dataAsRead = data.readFor(models);
        }
        List<String> limited = figures.stream()
                .filter(figure -> figure.startsWith("quality."))
                .map(figure -> figure.substring("quality.".length()))
                .toList();
        return new Scoring(dataAsRead.sample(data.sampleSize(), seed), metrics, limited);
    }

    /** Labelled data is timed in place of any texts. */
    Job job(Pacing pacing, List<String> replayed, @Nullable Scoring scoring, boolean countsAreExact) {
        Pooling own = countsAreExact ? pooling.unchecked() : pooling;
        Long timeoutNanos = timeout == null ? null : timeout.toNanos();
        return scoring == null
                ? new Job(pacing, seed, 0, replayed, null, own, timeoutNanos)
                : new Job(pacing, seed, 0, List.of(), scoring.data().forTiming(seed), own, timeoutNanos);
    }

    Conduct conduct(@Nullable StoppingRule warmupRule, @Nullable StoppingRule measurementRule) {
        Hooks hooks = new Hooks(clock, warmupRule, measurementRule);
        return new Conduct(hooks, takesTurns, forks, forkOptions, timeBudget, journal, project, List.copyOf(listeners));
    }

    double speedThreshold() {
        return threshold;
    }
}
