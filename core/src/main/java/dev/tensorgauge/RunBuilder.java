package dev.tensorgauge;

import dev.tensorgauge.harness.Settings;
import dev.tensorgauge.internal.Require;
import dev.tensorgauge.internal.TextFiles;
import dev.tensorgauge.profile.NanoClock;
import dev.tensorgauge.report.Report;
import dev.tensorgauge.run.BenchmarkException;
import dev.tensorgauge.run.Budget;
import dev.tensorgauge.run.ForkOptions;
import dev.tensorgauge.run.RunListener;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The options that {@link Benchmark} and {@link Suite} share. Each setter refuses a bad value. Not thread-safe. */
public abstract sealed class RunBuilder<B extends RunBuilder<B>> permits Benchmark, Suite {
    final Settings settings = new Settings();
    List<String> texts = List.of();

    @Nullable
    Budget budget;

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
        settings.backends = Require.axis(
                Stream.of(names)
                        .map(name -> Require.named(name, "a backend").strip().toLowerCase(Locale.ROOT))
                        .toList(),
                "backend");
        return self();
    }

    /** Threads that work on one call. */
    public B threads(int... counts) {
        settings.threads = Require.counts(counts, "thread count");
        return self();
    }

    /** Makes each call generate exactly so many tokens after its prompt. */
    public B generate(int tokens) {
        settings.newTokens = Require.atLeast(1, tokens, "the count of tokens to generate");
        return self();
    }

    /** The user's own texts, for accuracy. A benchmark also replays them as its inputs, at their real lengths. */
    public B texts(List<String> texts) {
        Require.atLeast(1, texts.size(), "the count of texts");
        this.texts = texts.stream().map(Require::text).toList();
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

    /** Runs each variant in so many fresh JVMs, one after another; 0 runs it in this one. */
    public B forks(int count) {
        settings.forks = Require.atLeast(0, count, "the count of forks");
        return self();
    }

    public B forkOptions(ForkOptions options) {
        settings.forkOptions = Objects.requireNonNull(options);
        return self();
    }

    /** Cuts the run short after this long; rows that it didn't reach are skipped. */
    public B timeBudget(Duration limit) {
        settings.timeBudget = Require.positive(limit, "the time budget");
        return self();
    }

    /**
     * How long one call may take. By default that is 60 s for an asynchronous call or a request under load, and 10
     * minutes for any other. Once it is given, calls are made on a thread of their own, so that even one that ignores
     * an interrupt can be left behind.
     */
    public B timeout(Duration timeout) {
        settings.timeout = Require.positive(timeout, "the timeout");
        return self();
    }

    /**
     * Keeps the finished rows in a JSON report as the run goes, so that a kill loses none. If an earlier run with the
     * same settings left the file, its rows are taken over and only the rest are measured. Delete it to start afresh.
     */
    public B journal(Path file) {
        TextFiles.requireWritable(file);
        settings.journal = file;
        return self();
    }

    /** The seed of inputs and arrival times. */
    public B seed(long seed) {
        settings.seed = seed;
        return self();
    }

    public B listener(RunListener listener) {
        settings.listeners.add(Objects.requireNonNull(listener));
        return self();
    }

    /** Shows progress on standard error. */
    public B showProgress() {
        return listener(RunListener.progressOnStandardError());
    }

    public B clock(NanoClock clock) {
        settings.clock = Objects.requireNonNull(clock);
        return self();
    }
}
