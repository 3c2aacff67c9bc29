package dev.tensorgauge.report;

import dev.tensorgauge.internal.Units;
import dev.tensorgauge.model.Role;
import dev.tensorgauge.profile.LatencyStats;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A report's figures as titled tables of text, which each format for people lays out in its own way. */
final class Tables {
    /** A cell is null for what was not measured. */
    record Table(String title, List<String> headings, List<List<@Nullable String>> rows) {}

    private record Column(String heading, Function<Result, @Nullable String> cell) {}

    private final List<Result> rows;
    private final Function<Result, String> names;

    /** The tables of one model's rows that succeeded. */
    Tables(List<Result> rows) {
        this.rows = rows;
        this.names = shortNames(rows);
    }

    /** Names each row by its workload, and by those parts of its variant in which the rows differ. */
    static Function<Result, String> shortNames(List<Result> rows) {
        List<Function<Result, @Nullable String>> parts =
                List.of(Result::backend, Result::precision, row -> row.threads() == null ? null : "t" + row.threads());
        List<Function<Result, @Nullable String>> differing = parts.stream()
                .filter(part -> rows.stream().map(part).distinct().count() > 1)
                .toList();
        return row -> Stream.concat(differing.stream().map(part -> part.apply(row)), Stream.of(row.workload()))
                .filter(Objects::nonNull)
                .collect(Collectors.joining(" "));
    }

    List<Table> all() {
        return Stream.of(
                        latency(),
                        cost(),
                        traffic(),
                        generation(),
                        gemm(),
                        texts(),
                        accuracy(),
                        roles(),
                        layers(),
                        scores())
                .filter(table -> !table.rows().isEmpty())
                .toList();
    }

    private Table latency() {
        return table(
                "Latency",
                rows,
                of("p50", Result::latencyMs, latency -> Units.millis(latency.p50())),
                new Column("+/-", Tables::medianMargin),
                new Column("p95", row -> percentile(row, "p95", Latency::p95)),
                new Column("p99", row -> percentile(row, "p99", Latency::p99)),
                of("mean", Result::latencyMs, latency -> Units.millis(latency.mean())),
                of("samples/s", Result::throughputSamplesPerSec, Units::number),
                of("tokens/s", Result::tokensPerSec, Units::number),
                of("calls", Result::iterations, String::valueOf));
    }

    private Table cost() {
        return table(
                "Spread, load and memory",
                rows,
                of("min", Result::latencyMs, latency -> Units.millis(latency.min())),
                of("max", Result::latencyMs, latency -> Units.millis(latency.max())),
                of("std", Result::latencyMs, latency -> millis(latency.std())),
                of("first", Result::firstCallMs, Units::millis),
                of("load", Result::load, load -> Units.millis(load.totalMs())),
                of("weights", Result::memory, memory -> bytes(memory.weightsBytes())),
                of(
                        rows.stream().anyMatch(Tables::sharesItsProcess) ? "process RSS" : "peak RSS",
                        Result::memory,
                        memory -> bytes(memory.peakRssBytes())),
                of("alloc/call", Result::memory, memory -> bytes(memory.heapAllocatedBytesPerCall())));
    }

    private Table traffic() {
        return table(
                "Under load (c = callers, @ = offered rate)",
                rows,
                of("achieved/s", Result::traffic, traffic -> number(traffic.achievedRate())),
                of("errors", Result::traffic, traffic -> String.valueOf(traffic.errors())),
                of("timeouts", Result::traffic, traffic -> String.valueOf(traffic.timeouts())),
                of("rejected", Result::traffic, traffic -> String.valueOf(traffic.rejected())),
                of("overloaded", Result::traffic, traffic -> traffic.overloaded() ? "yes" : "no"));
    }

    private Table generation() {
        return table(
                "Generation",
                rows,
                of("prefill", Result::generate, times -> Units.millis(times.prefillMs())),
                of("tokens/s", Result::generate, times -> number(times.prefillTokensPerSec())),
                of("decode", Result::generate, times -> millis(times.decodeMs())),
                of("tokens/s", Result::generate, times -> number(times.decodeTokensPerSec())),
                of(
                        "first token p50",
                        Result::generate,
                        times -> duration(times.timeToFirstToken(), LatencyStats::median)),
                of("per token", Result::generate, times -> duration(times.timePerOutputToken(), LatencyStats::mean)));
    }

    private Table gemm() {
        return table(
                "Gaps between tokens, and GEMM time in a request",
                rows,
                of("gap p50", Result::generate, times -> duration(times.tokenGaps(), LatencyStats::median)),
                of("gap p95", Result::generate, times -> duration(times.tokenGaps(), LatencyStats::p95)),
                of("gap p99", Result::generate, times -> duration(times.tokenGaps(), LatencyStats::p99)),
                of("attention", Result::generate, times -> millis(times.gemmAttnMs())),
                of("FFN", Result::generate, times -> millis(times.gemmFfnMs())),
                of("LM head", Result::generate, times -> millis(times.gemmLmHeadMs())),
                of(
                        "KV cache",
                        row -> row.generate() == null ? null : row.memory(),
                        memory -> bytes(memory.kvCacheBytes())));
    }

    private Table texts() {
        return table(
                "Replayed texts",
                rows,
                of("texts", Result::replay, replay -> String.valueOf(replay.texts())),
                of("mean tokens", Result::replay, replay -> number(replay.meanTokens())),
                of("padding", Result::replay, replay -> percent(replay.paddingShare())),
                of("truncated", Result::replay, replay -> Objects.toString(replay.truncated(), null)),
                of("tokenizing", Result::replay, replay -> replay.tokenizingTimed() ? "timed" : "not timed"));
    }

    private Table accuracy() {
        Set<String> seen = new HashSet<>();
        List<Result> oneOfEach = rows.stream()
                .filter(row -> row.accuracy() != null && seen.add(row.backend() + " " + row.precision()))
                .toList();
        boolean backends = oneOfEach.stream().map(Result::backend).distinct().count() > 1;
        return table(
                "Accuracy against fp32",
                oneOfEach,
                row -> (backends ? row.backend() + " " : "") + row.precision(),
                of("cosine", Result::accuracy, accuracy -> fixed("%.6f", accuracy.cosineSimilarity())),
                of("RMSE", Result::accuracy, accuracy -> number(accuracy.rmse())),
                of("max error", Result::accuracy, accuracy -> number(accuracy.maxError())),
                of("neighbours kept", Result::accuracy, accuracy -> percent(accuracy.neighbourOverlap())),
                of("KL", Result::accuracy, accuracy -> number(accuracy.klDivergence())),
                of("top-1", Result::accuracy, accuracy -> percent(accuracy.top1Agreement())),
                of("perplexity ratio", Result::accuracy, accuracy -> fixed("%.4f", accuracy.perplexityRatio())),
                of("samples", Result::accuracy, accuracy -> String.valueOf(accuracy.samples())));
    }

    private Table roles() {
        return table(
                "Time by role (share, GFLOP/s, GB/s)",
                rows,
                role("attention GEMM", Role.ATTENTION_PROJECTION),
                role("attention core", Role.ATTENTION_CORE),
                role("FFN", Role.FFN),
                role("LM head", Role.LM_HEAD),
                of(
                        "rest",
                        Result::breakdown,
                        breakdown -> Units.format(
                                "%.0f%%",
                                100
                                        * breakdown.roles().stream()
                                                .filter(part -> Stream.of(Role.EMBEDDING, Role.NORM, Role.OTHER)
                                                        .anyMatch(role ->
                                                                part.name().equals(role.toString())))
                                                .mapToDouble(Breakdown.Part::share)
                                                .sum())));
    }

    /** The JSON has every layer; here they are summed up, since they are mostly alike. */
    private Table layers() {
        Function<Breakdown, Stream<Breakdown.Part>> stack = breakdown ->
                breakdown.layers().stream().filter(part -> part.name().startsWith("layers."));
        Comparator<Breakdown.Part> byTime = Comparator.comparingDouble(Breakdown.Part::ms);
        Function<Breakdown.Part, String> named =
                part -> part.name().replace("layers.", "#") + " " + Units.millis(part.ms());
        Function<String, Column> lone = name -> of(
                name,
                Result::breakdown,
                breakdown -> breakdown.layers().stream()
                        .filter(part -> part.name().equals(name))
                        .map(part -> Units.millis(part.ms()))
                        .findFirst()
                        .orElse(null));
        return table(
                "Time by layer",
                rows,
                lone.apply("embeddings"),
                of(
                        "layers",
                        Result::breakdown,
                        breakdown -> stack.apply(breakdown).count() + " in "
                                + Units.millis(stack.apply(breakdown)
                                        .mapToDouble(Breakdown.Part::ms)
                                        .sum())),
                of(
                        "fastest",
                        Result::breakdown,
                        breakdown ->
                                stack.apply(breakdown).min(byTime).map(named).orElse(null)),
                of(
                        "slowest",
                        Result::breakdown,
                        breakdown ->
                                stack.apply(breakdown).max(byTime).map(named).orElse(null)),
                lone.apply("head"));
    }

    private Table scores() {
        return table(
                "Verdicts",
                rows,
                of("score", Result::recommendation, advice -> String.valueOf(advice.score())),
                of("rating", Result::recommendation, Recommendation::rating),
                of("recommended", Result::recommendation, advice -> advice.recommended() ? "yes" : "no"),
                of("budget", Result::budget, budget -> budget.outcome().toString()));
    }

    private static Column role(String heading, Role role) {
        return of(
                heading,
                Result::breakdown,
                breakdown -> breakdown.roles().stream()
                        .filter(part -> part.name().equals(role.toString()))
                        .map(part -> Units.format(
                                "%.0f%% %4s %4s",
                                100 * part.share(), whole(part.gflopsPerSec()), whole(part.gbPerSec())))
                        .findFirst()
                        .orElse(null));
    }

    private Table table(String title, List<Result> source, Column... columns) {
        return table(title, source, names, columns);
    }

    /** Leaves out the columns and rows that hold nothing. */
    private static Table table(String title, List<Result> source, Function<Result, String> name, Column... all) {
        List<Column> columns = Arrays.stream(all)
                .filter(column -> source.stream().anyMatch(row -> column.cell().apply(row) != null))
                .toList();
        List<List<@Nullable String>> cells = new ArrayList<>();
        for (Result row : source) {
            List<@Nullable String> line = new ArrayList<>();
            columns.forEach(column -> line.add(column.cell().apply(row)));
            if (line.stream().anyMatch(Objects::nonNull)) {
                line.add(0, name.apply(row));
                cells.add(line);
            }
        }
        return new Table(
                title,
                Stream.concat(Stream.of(""), columns.stream().map(Column::heading))
                        .toList(),
                cells);
    }

    private static <T> Column of(
            String heading, Function<Result, @Nullable T> part, Function<T, @Nullable String> text) {
        return new Column(heading, row -> {
            T value = part.apply(row);
            return value == null ? null : text.apply(value);
        });
    }

    private static boolean sharesItsProcess(Result row) {
        return row.memory() != null && Memory.PROCESS.equals(row.memory().rssScope());
    }

    private static @Nullable String medianMargin(Result row) {
        if (row.confidence() == null || row.latencyMs() == null) {
            return null;
        }
        double margin =
                row.confidence().medianMs().halfWidth() / row.latencyMs().p50();
        return Double.isFinite(margin) ? Units.format("%.1f%%", 100 * margin) : null;
    }

    private static @Nullable String percentile(Result row, String name, ToDoubleFunction<Latency> value) {
        boolean tooFew =
                row.confidence() != null && row.confidence().samplesNeeded().containsKey(name);
        return row.latencyMs() == null
                ? null
                : (tooFew ? "*" : "") + Units.millis(value.applyAsDouble(row.latencyMs()));
    }

    private static @Nullable String duration(@Nullable LatencyStats stats, Function<LatencyStats, Duration> figure) {
        return stats == null ? null : Units.duration(figure.apply(stats));
    }

    private static @Nullable String millis(@Nullable Double value) {
        return value == null ? null : Units.millis(value);
    }

    private static @Nullable String number(@Nullable Double value) {
        return value == null ? null : Units.number(value);
    }

    private static @Nullable String percent(@Nullable Double value) {
        return value == null ? null : Units.percent(value);
    }

    private static @Nullable String bytes(@Nullable Number value) {
        return value == null ? null : Units.bytes(value.doubleValue());
    }

    private static @Nullable String fixed(String pattern, @Nullable Double value) {
        return value == null ? null : Units.format(pattern, value);
    }

    private static String whole(@Nullable Double value) {
        return value == null ? "-" : Units.format(value < 9.95 ? "%.1f" : "%.0f", value);
    }
}
