package dev.tensorgauge.report;

import static java.util.stream.Collectors.groupingBy;

import dev.tensorgauge.internal.Units;
import dev.tensorgauge.stats.Intervals;
import dev.tensorgauge.stats.Statistics;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The line and scatter charts of one model's rows that succeeded. */
final class Charts {
    /** As many as the page has dashes for. */
    private static final int MOST_SERIES = 6;

    private static final int MOST_POINTS = 240;
    private static final double[] PERCENTILES = {
        0, 10, 25, 50, 65, 75, 85, 90, 95, 98, 99, 99.5, 99.8, 99.9, 99.95, 99.99
    };

    private final List<Result> rows;
    private final Function<Result, String> names;

    Charts(List<Result> rows) {
        this.rows = rows;
        names = Tables.shortNames(rows);
    }

    List<Chart> all() {
        return Stream.of(
                        split(each(this::percentiles)).map(Charts::percentileChart),
                        LoadCurves.of(rows),
                        split(throughputs()).map(Charts::throughputChart),
                        split(each(this::warmup)).map(Charts::warmupChart),
                        tradeOff().stream())
                .flatMap(charts -> charts)
                .toList();
    }

    /** Rows of one workload stand together, so that a chart of many rows compares like with like. */
    private List<Chart.Series> each(Function<Result, SortedMap<Double, Double>> points) {
        return byWorkload().values().stream()
                .flatMap(List::stream)
                .map(row -> Chart.Series.of(names.apply(row), points.apply(row)))
                .toList();
    }

    private Map<String, List<Result>> byWorkload() {
        return rows.stream().collect(groupingBy(Result::workload, LinkedHashMap::new, Collectors.toList()));
    }

    private static Stream<List<Chart.Series>> split(List<Chart.Series> series) {
        int charts = (series.size() + MOST_SERIES - 1) / MOST_SERIES;
        return IntStream.range(0, charts)
                .mapToObj(i -> series.subList(i * series.size() / charts, (i + 1) * series.size() / charts));
    }

    /** Each further nine of a percentile gets as much room as the last. */
    private static double nines(double percentile) {
        return Math.log10(100 / (100 - percentile));
    }

    private SortedMap<Double, Double> percentiles(Result row) {
        SortedMap<Double, Double> points = new TreeMap<>();
        for (double percentile : PERCENTILES) {
            if (percentile <= 50
                    || Objects.requireNonNullElse(row.iterations(), 0L) >= Intervals.samplesToBound(percentile)) {
                row.percentileMs(percentile).ifPresent(millis -> points.put(nines(percentile), millis));
            }
        }
        return points;
    }

    private static Chart percentileChart(List<Chart.Series> series) {
        double reach = series.stream()
                .flatMapToDouble(each -> Arrays.stream(each.x()))
                .max()
                .orElse(0);
        List<Chart.Tick> ticks = DoubleStream.of(
                        reach > 2.5 ? new double[] {0, 90, 99, 99.9, 99.99} : new double[] {0, 50, 75, 90, 95, 99})
                .filter(percentile -> nines(percentile) <= reach)
                .mapToObj(percentile ->
                        new Chart.Tick(nines(percentile), percentile == 0 ? "min" : "p" + Units.plain(percentile)))
                .toList();
        return new Chart(
                "Latency by percentile",
                "A line ends where its calls are too few to bound the percentile.",
                new Chart.Axis("percentile", false, false, false, ticks),
                Chart.Axis.fitting("ms", series),
                false,
                series);
    }

    /** Rows that differ in nothing but batch size make one line. */
    private List<Chart.Series> throughputs() {
        Map<String, SortedMap<Double, Double>> lines = new LinkedHashMap<>();
        for (Result row : rows) {
            if (row.throughputSamplesPerSec() != null
                    && (row.traffic() == null || row.traffic().offeredRate() == null)) {
                String name = names.apply(row)
                        .replaceFirst("batch \\d+", "")
                        .replaceFirst("\\d+x(?=\\d)", "length ")
                        .strip();
                lines.computeIfAbsent(name.isEmpty() ? "throughput" : name, key -> new TreeMap<>())
                        .put((double) row.batchSize(), row.throughputSamplesPerSec());
            }
        }
        return lines.values().stream().allMatch(line -> line.size() < 2)
                ? List.of()
                : lines.entrySet().stream()
                        .map(line -> Chart.Series.of(line.getKey(), line.getValue()))
                        .toList();
    }

    private static Chart throughputChart(List<Chart.Series> series) {
        List<Chart.Tick> ticks = series.stream()
                .flatMapToDouble(each -> Arrays.stream(each.x()))
                .distinct()
                .sorted()
                .mapToObj(batch -> new Chart.Tick(batch, Units.plain(batch)))
                .toList();
        return new Chart(
                "Throughput by batch size",
                "",
                new Chart.Axis("batch size", true, false, false, ticks),
                Chart.Axis.fitting("samples/s", series),
                false,
                series);
    }

    /** The first calls one by one, and then the median of each run of calls, since a long warm-up has thousands. */
    private SortedMap<Double, Double> warmup(Result row) {
        SortedMap<Double, Double> points = new TreeMap<>();
        if (row.warmup() == null) {
            return points;
        }
        Samples calls = row.warmup().samples();
        double[] millis = calls.durationsMs();
        for (int from = 0, to; from < millis.length; from = to) {
            to = Math.min(millis.length, from + 1 + Math.min(from / 8, millis.length / MOST_POINTS));
            points.put(calls.startNanos().get(from) / 1e9, Statistics.median(Arrays.copyOfRange(millis, from, to)));
        }
        return points;
    }

    private static Chart warmupChart(List<Chart.Series> series) {
        return new Chart(
                "Warm-up",
                "Measurement began where each line ends.",
                Chart.Axis.fromZero("seconds since the first call"),
                Chart.Axis.fitting("ms per call", series),
                false,
                series);
    }

    /** At the first workload that the most variants ran. */
    private Optional<Chart> tradeOff() {
        List<Result> alike = atOneWorkload();
        boolean compared = alike.stream().anyMatch(row -> row.relative() != null);
        List<Chart.Series> points = new ArrayList<>();
        for (Result row : alike) {
            if (row.latencyMs() != null && row.memory() != null && row.memory().weightsBytes() != null) {
                Double loss = row.accuracy() == null ? null : row.accuracy().loss();
                Relative relative = row.relative();
                points.add(new Chart.Series(
                        names.apply(row).replace(row.workload(), "").strip()
                                + (relative == null ? "" : ", " + relative.verdict())
                                + (loss == null ? "" : Units.format(", loses %.2f%%", 100 * loss)),
                        new double[] {row.memory().weightsBytes() / 0x1p20},
                        new double[] {
                            compared ? relativeTime(relative) : row.latencyMs().p50()
                        }));
            }
        }
        return points.size() < 2
                ? Optional.empty()
                : Optional.of(new Chart(
                        "Speed, size and accuracy",
                        "At " + alike.get(0).workload() + ". Lower and further left is better."
                                + (compared ? " A row that is not shown to be faster or slower stands at 1." : ""),
                        Chart.Axis.fromZero("weights, MB"),
                        Chart.Axis.fromZero(compared ? "median time over the reference's" : "median latency, ms"),
                        true,
                        points));
    }

    private static double relativeTime(@Nullable Relative relative) {
        boolean differs =
                relative != null && (relative.verdict() == Verdict.FASTER || relative.verdict() == Verdict.SLOWER);
        return relative != null && differs ? 1 / relative.speed() : 1;
    }

    /** One row of each variant, for figures that compare variants. */
    List<Result> atOneWorkload() {
        return byWorkload().values().stream()
                .reduce((best, next) -> next.size() > best.size() ? next : best)
                .orElse(List.of());
    }

    List<Chart> layers() {
        List<Chart.Series> lines = new ArrayList<>();
        for (Result row : atOneWorkload()) {
            SortedMap<Double, Double> points = new TreeMap<>();
            Stream.ofNullable(row.breakdown())
                    .flatMap(breakdown -> breakdown.layers().stream())
                    .filter(part -> part.name().matches("layers\\.\\d{1,9}"))
                    .forEach(part -> points.put(Double.valueOf(part.name().substring("layers.".length())), part.ms()));
            lines.add(Chart.Series.of(names.apply(row), points));
        }
        return split(lines)
                .map(series -> new Chart(
                        "Time by layer", "", Chart.Axis.counting("layer"), Chart.Axis.fromZero("ms"), false, series))
                .toList();
    }
}
