package dev.tensorgauge.report;

import static dev.tensorgauge.report.Column.column;

import dev.tensorgauge.internal.Units;
import dev.tensorgauge.model.Variant;
import dev.tensorgauge.profile.GenerateTimes;
import dev.tensorgauge.profile.LatencyStats;
import dev.tensorgauge.stats.Intervals;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One model's figures as tables. */
final class Tables {

    private final List<Result> rows;
    private final Function<Result, String> names;

    /** The tables of one model's rows that succeeded. */
    Tables(List<Result> rows) {
        this.rows = rows;
        this.names = shortNames(rows);
    }

    /** Names each row by its workload, and by those parts of its variant in which the rows differ. */
    static Function<Result, String> shortNames(List<Result> rows) {
        return shortNames(rows, true);
    }

    /** Without parameters, for a table that has them as columns. */
    static Function<Result, String> shortNames(List<Result> rows, boolean withParameters) {
        List<Function<Result, @Nullable String>> parts = new ArrayList<>(
                List.of(Result::backend, Result::precision, row -> row.threads() == null ? null : "t" + row.threads()));
        for (String name : withParameters ? parameterNames(rows) : List.<String>of()) {
            parts.add(row -> row.parameters().containsKey(name)
                    ? name + "=" + row.parameters().get(name)
                    : null);
        }
        Map<String, List<Result>> byModel = rows.stream().collect(Collectors.groupingBy(Result::model));
        List<Function<Result, @Nullable String>> differing = parts.stream()
                .filter(part -> byModel.values().stream()
                        .anyMatch(own -> own.stream().map(part).distinct().count() > 1))
                .toList();
        return row -> Stream.of(
                        Stream.ofNullable(byModel.size() > 1 ? row.model() : null),
                        differing.stream().flatMap(part -> Stream.ofNullable(part.apply(row))),
                        Stream.of(row.workload()))
                .flatMap(words -> words)
                .collect(Collectors.joining(" "));
    }

    static String lastPartOf(String model) {
        return model.substring(model.lastIndexOf('/') + 1);
    }

    /** Whether there are several models, which the ends of their ids or paths tell apart. */
    static boolean differInTheirLastParts(List<Result> rows) {
        long parts = rows.stream()
                .map(row -> lastPartOf(row.model()))
                .filter(part -> !part.isEmpty())
                .distinct()
                .count();
        return parts > 1 && parts == rows.stream().map(Result::model).distinct().count();
    }

    static List<String> parameterNames(List<Result> rows) {
        return rows.stream()
                .flatMap(row -> row.parameters().keySet().stream())
                .distinct()
                .sorted()
                .toList();
    }

    List<Table> all() {
        BreakdownTables breakdown = new BreakdownTables(rows, names);
        return Stream.of(
                        Stream.of(latency()),
                        new QualityTables(rows).all(),
                        Stream.of(cost(), device(), traffic(), generation(), service(), gemm(), texts(), accuracy()),
                        Stream.of(breakdown.roles(), breakdown.ops(), breakdown.layers(), scores()))
                .flatMap(tables -> tables)
                .filter(table -> !table.rows().isEmpty())
                .toList();
    }

    private Table latency() {
        return table(
                "Latency",
                rows,
                column("p50", Result::latencyMs, latency -> Units.millis(latency.p50())),
                new Column("+/-", Tables::medianMargin),
                new Column("p95", row -> percentile(row, "p95", Latency::p95)),
                new Column("p99", row -> percentile(row, "p99", Latency::p99)),
                column("mean", Result::latencyMs, latency -> Units.millis(latency.mean())),
                column("samples/s", Result::throughputSamplesPerSec, Units::number),
                column("tokens/s", Result::tokensPerSec, Units::number),
                column("calls", Result::iterations, String::valueOf));
    }

    private Table cost() {
        return table(
                "Spread, load and memory",
                rows,
                column("min", Result::latencyMs, latency -> Units.millis(latency.min())),
                column("max", Result::latencyMs, latency -> Units.millis(latency.max())),
                column("std", Result::latencyMs, latency -> millis(latency.std())),
                column("first", Result::firstCallMs, Units::millis),
                column("prepare", Result::prepareMs, millis -> millis < 1 ? null : Units.millis(millis)),
                column("load", Result::load, load -> Units.millis(load.totalMs())),
                column("weights", Result::memory, memory -> bytes(memory.weightsBytes())),
                column(
                        rows.stream().anyMatch(Tables::sharesItsProcess) ? "process RSS" : "peak RSS",
                        Result::memory,
                        memory -> bytes(memory.peakRssBytes())),
                column("native", Result::memory, memory -> bytes(memory.nativeBytes())),
                column("alloc/call", Result::memory, memory -> bytes(memory.heapAllocatedBytesPerCall())));
    }

    private Table device() {
        return table(
                "Device",
                rows,
                column("held", Result::device, device -> bytes(device.heldBytes())),
                column("peak in use", Result::device, device -> bytes(device.peakUsedBytes())),
                column("capacity", Result::device, device -> bytes(device.capacityBytes())),
                column("busy", Result::device, device -> percent(device.utilization())),
                column("watts", Result::device, device -> number(device.powerWatts())),
                column("joules/sample", Result::device, device -> number(device.joulesPerSample())));
    }

    private Table traffic() {
        return table(
                "Under load (c = callers, @ = offered rate)",
                rows,
                column("achieved/s", Result::traffic, traffic -> number(traffic.achievedRate())),
                column("errors", Result::traffic, traffic -> String.valueOf(traffic.errors())),
                column("timeouts", Result::traffic, traffic -> String.valueOf(traffic.timeouts())),
                column("rejected", Result::traffic, traffic -> String.valueOf(traffic.rejected())),
                column("overloaded", Result::traffic, traffic -> traffic.overloaded() ? "yes" : "no"));
    }

    private Table generation() {
        return table(
                "Generation",
                rows,
                column("prefill", Result::generate, times -> Units.millis(times.prefillMs())),
                column("tokens/s", Result::generate, times -> number(times.prefillTokensPerSec())),
                column("decode", Result::generate, times -> millis(times.decodeMs())),
                column("tokens/s", Result::generate, times -> number(times.decodeTokensPerSec())),
                column("first token p50", Result::generate, times -> percentile(times.timeToFirstToken(), 50)),
                column("per token", Result::generate, Tables::perToken));
    }

    private Table service() {
        Function<Result, Serving.@Nullable Tokens> tokens =
                row -> row.serving() == null ? null : row.serving().tokens();
        return table(
                "Service",
                rows,
                column("first token p95", Result::generate, times -> percentile(times.timeToFirstToken(), 95)),
                column("p99", Result::generate, times -> percentile(times.timeToFirstToken(), 99)),
                column("per token p99", Result::generate, times -> percentile(times.timePerOutputToken(), 99)),
                column("tokens in", tokens, counted -> number(counted.promptEach())),
                column("out", tokens, counted -> counted.output() == 0 ? null : Units.number(counted.outputEach())),
                column("counted by", tokens, counted -> counted.source().toString()),
                new Column("out/s", Tables::outputRate),
                column("goodput/s", Result::serving, serving -> number(serving.goodput())),
                column("cost/M tokens", Result::serving, serving -> number(serving.costPerMillionTokens())),
                column("most in flight", Result::serving, serving -> Objects.toString(serving.mostInFlight(), null)),
                column("client's lag p99", Result::serving, serving -> millis(serving.lagP99Ms())));
    }

    private static @Nullable String outputRate(Result row) {
        Serving.Tokens tokens = row.serving() == null ? null : row.serving().tokens();
        Double rate = row.throughputSamplesPerSec();
        return tokens == null || tokens.output() == 0 || rate == null ? null : Units.number(rate * tokens.outputEach());
    }

    static @Nullable String perToken(GenerateTimes times) {
        return times.timePerOutputToken() == null
                ? null
                : Units.duration(times.timePerOutputToken().mean());
    }

    static @Nullable String lossOf(Accuracy accuracy) {
        return accuracy.loss() == null ? null : Units.format("%.2f%%", 100 * accuracy.loss());
    }

    private Table gemm() {
        return table(
                "Gaps between tokens, and GEMM time in a request",
                rows,
                column("gap p50", Result::generate, times -> percentile(times.tokenGaps(), 50)),
                column("gap p95", Result::generate, times -> percentile(times.tokenGaps(), 95)),
                column("gap p99", Result::generate, times -> percentile(times.tokenGaps(), 99)),
                column("attention", Result::generate, times -> millis(times.gemmAttnMs())),
                column("FFN", Result::generate, times -> millis(times.gemmFfnMs())),
                column("LM head", Result::generate, times -> millis(times.gemmLmHeadMs())),
                column(
                        "KV cache",
                        row -> row.generate() == null ? null : row.memory(),
                        memory -> bytes(memory.kvCacheBytes())));
    }

    private Table texts() {
        return table(
                "Replayed texts",
                rows,
                column("texts", Result::replay, replay -> String.valueOf(replay.texts())),
                column("mean tokens", Result::replay, replay -> number(replay.meanTokens())),
                column("padding", Result::replay, replay -> percent(replay.paddingShare())),
                column("truncated", Result::replay, replay -> Objects.toString(replay.truncated(), null)),
                column("tokenizing", Result::replay, replay -> replay.tokenizingTimed() ? "timed" : "not timed"));
    }

    private Table accuracy() {
        Set<String> seen = new HashSet<>();
        List<Result> oneOfEach = rows.stream()
                .filter(row -> row.accuracy() != null
                        && seen.add(row.variant().withThreads(1).toString()))
                .toList();
        boolean backends = oneOfEach.stream().map(Result::backend).distinct().count() > 1;
        return Table.of(
                "Accuracy against fp32",
                oneOfEach,
                row -> new Variant(
                                backends ? row.backend() : null, row.variant().precision(), null, row.parameters())
                        .toString(),
                column("cosine", Result::accuracy, accuracy -> fixed("%.6f", accuracy.cosineSimilarity())),
                column("batched", Result::accuracy, accuracy -> fixed("%.6f", accuracy.batchedCosineSimilarity())),
                column("RMSE", Result::accuracy, accuracy -> number(accuracy.rmse())),
                column("max error", Result::accuracy, accuracy -> number(accuracy.maxError())),
                column("neighbours kept", Result::accuracy, accuracy -> percent(accuracy.neighbourOverlap())),
                column("KL", Result::accuracy, accuracy -> number(accuracy.klDivergence())),
                column("top-1", Result::accuracy, accuracy -> percent(accuracy.top1Agreement())),
                column("perplexity ratio", Result::accuracy, accuracy -> fixed("%.4f", accuracy.perplexityRatio())),
                column("samples", Result::accuracy, accuracy -> String.valueOf(accuracy.samples())));
    }

    private Table scores() {
        return table(
                "Verdicts",
                rows,
                column("score", Result::recommendation, advice -> String.valueOf(advice.score())),
                column("rating", Result::recommendation, Recommendation::rating),
                column("recommended", Result::recommendation, advice -> advice.recommended() ? "yes" : "no"),
                column("budget", Result::budget, budget -> budget.outcome().toString()));
    }

    private Table table(String title, List<Result> source, Column... columns) {
        return Table.of(title, source, names, columns);
    }

    private static boolean sharesItsProcess(Result row) {
        return row.memory() != null && Memory.PROCESS.equals(row.memory().rssScope());
    }

    static @Nullable String medianMargin(Result row) {
        if (row.confidence() == null || row.latencyMs() == null) {
            return null;
        }
        double margin =
                row.confidence().medianMs().halfWidth() / row.latencyMs().p50();
        return Double.isFinite(margin) ? Units.format("%.1f%%", 100 * margin) : null;
    }

    static @Nullable String percentile(Result row, String name, ToDoubleFunction<Latency> value) {
        boolean tooFew =
                row.confidence() != null && row.confidence().samplesNeeded().containsKey(name);
        return row.latencyMs() == null
                ? null
                : (tooFew ? "*" : "") + Units.millis(value.applyAsDouble(row.latencyMs()));
    }

    /** Marked with a star if there are too few durations to bound it. */
    static @Nullable String percentile(@Nullable LatencyStats stats, double percentile) {
        return stats == null
                ? null
                : (stats.count() < Intervals.samplesToBound(percentile) ? "*" : "")
                        + Units.duration(stats.percentile(percentile));
    }

    private static @Nullable String millis(@Nullable Double value) {
        return value == null ? null : Units.millis(value);
    }

    static @Nullable String number(@Nullable Double value) {
        return value == null ? null : Units.number(value);
    }

    private static @Nullable String percent(@Nullable Double value) {
        return value == null ? null : Units.percent(value);
    }

    static @Nullable String bytes(@Nullable Number value) {
        return value == null ? null : Units.bytes(value.doubleValue());
    }

    private static @Nullable String fixed(String pattern, @Nullable Double value) {
        return value == null ? null : Units.format(pattern, value);
    }
}
