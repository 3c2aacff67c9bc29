package dev.tensorgauge.report;

import static dev.tensorgauge.report.Column.column;

import dev.tensorgauge.internal.Units;
import dev.tensorgauge.model.Role;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Where a call's time goes: by role, by kind of op, and by layer. */
record BreakdownTables(List<Result> rows, Function<Result, String> names) {
    private static final int MOST_OPS = 6;

    Table roles() {
        return table(
                "Time by role (share, GFLOP/s, GB/s)",
                rows.stream()
                        .filter(row -> row.breakdown() != null
                                && !row.breakdown().roles().isEmpty())
                        .toList(),
                role("attention GEMM", Role.ATTENTION_PROJECTION),
                role("attention core", Role.ATTENTION_CORE),
                role("FFN", Role.FFN),
                role("LM head", Role.LM_HEAD),
                column(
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

    /** The heaviest kinds of op, for a runtime that tells no roles. */
    Table ops() {
        Column[] heaviest = rows.stream()
                .flatMap(row -> Stream.ofNullable(row.breakdown()))
                .flatMap(breakdown -> breakdown.opsWithoutRoles().stream())
                .sorted(Comparator.comparingDouble(part -> -part.share()))
                .map(Breakdown.Part::name)
                .distinct()
                .limit(MOST_OPS)
                .map(op -> column(
                        op,
                        Result::breakdown,
                        breakdown -> breakdown.ops().stream()
                                .filter(part -> part.name().equals(op))
                                .map(part -> Units.format("%.0f%%", 100 * part.share()))
                                .findFirst()
                                .orElse(null)))
                .toArray(Column[]::new);
        return table("Time by op", rows, heaviest);
    }

    /** The JSON has every layer; here they are summed up, since they are mostly alike. */
    Table layers() {
        Function<Breakdown, Stream<Breakdown.Part>> stack = breakdown ->
                breakdown.layers().stream().filter(part -> part.name().startsWith("layers."));
        Comparator<Breakdown.Part> byTime = Comparator.comparingDouble(Breakdown.Part::ms);
        Function<Breakdown.Part, String> named =
                part -> part.name().replace("layers.", "#") + " " + Units.millis(part.ms());
        Function<String, Column> lone = name -> column(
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
                column(
                        "layers",
                        Result::breakdown,
                        breakdown -> stack.apply(breakdown).findAny().isEmpty()
                                ? null
                                : stack.apply(breakdown).count() + " in "
                                        + Units.millis(stack.apply(breakdown)
                                                .mapToDouble(Breakdown.Part::ms)
                                                .sum())),
                column(
                        "fastest",
                        Result::breakdown,
                        breakdown ->
                                stack.apply(breakdown).min(byTime).map(named).orElse(null)),
                column(
                        "slowest",
                        Result::breakdown,
                        breakdown ->
                                stack.apply(breakdown).max(byTime).map(named).orElse(null)),
                lone.apply("head"));
    }

    private static Column role(String heading, Role role) {
        return column(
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

    private static String whole(@Nullable Double value) {
        return value == null ? "-" : Units.format(value < 9.95 ? "%.1f" : "%.0f", value);
    }

    private Table table(String title, List<Result> source, Column... columns) {
        return Table.of(title, source, names, columns);
    }
}
