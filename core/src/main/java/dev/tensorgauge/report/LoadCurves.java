package dev.tensorgauge.report;

import dev.tensorgauge.internal.Units;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** Latency against throughput, for rows that differ in their load alone. */
final class LoadCurves {
    private static final int LEAST_LOADS = 3;

    private LoadCurves() {}

    static Stream<Chart> of(List<Result> rows) {
        Map<String, List<Result>> curves = new LinkedHashMap<>();
        for (Result row : rows) {
            TrafficStats load = row.traffic();
            if (load != null && row.latencyMs() != null && row.throughputSamplesPerSec() != null) {
                String name = (row.variant() + " " + row.shape()).strip()
                        + (load.offeredRate() == null ? ", by callers" : ", by rate with c" + load.callers());
                curves.computeIfAbsent(name, unseen -> new ArrayList<>()).add(row);
            }
        }
        return curves.entrySet().stream()
                .filter(curve -> curve.getValue().size() >= LEAST_LOADS)
                .map(curve -> chart(curve.getKey(), curve.getValue()));
    }

    private static double throughput(Result row) {
        return Objects.requireNonNull(row.throughputSamplesPerSec());
    }

    private static Latency latency(Result row) {
        return Objects.requireNonNull(row.latencyMs());
    }

    /** The load with the most throughput for its latency, Kleinrock's power. At either end of the curve it is no knee. */
    static Optional<Result> knee(List<Result> rows) {
        List<Result> byLoad = rows.stream()
                .sorted(Comparator.comparingDouble(row -> {
                    TrafficStats load = Objects.requireNonNull(row.traffic());
                    return Objects.requireNonNullElse(load.offeredRate(), (double) load.callers());
                }))
                .toList();
        int best = byLoad.indexOf(Collections.max(
                byLoad,
                Comparator.comparingDouble(row -> throughput(row) / latency(row).mean())));
        return best == 0 || best == byLoad.size() - 1 ? Optional.empty() : Optional.of(byLoad.get(best));
    }

    private static Chart chart(String name, List<Result> rows) {
        Optional<Result> knee = knee(rows);
        List<Chart.Series> series = List.of(
                line("p50", rows, row -> latency(row).p50()),
                line("p95", rows, row -> latency(row).p95()),
                line(
                        "first token p50",
                        rows,
                        row -> row.generate() == null
                                ? Double.NaN
                                : row.generate().timeToFirstToken().median().toNanos() / 1e6),
                line("knee", knee.stream().toList(), row -> latency(row).p50()));
        return new Chart(
                "Latency against throughput: " + name,
                knee.map(row -> "The knee is at " + row.workload() + ", with " + Units.number(throughput(row))
                                + " samples/s. Past it, more load costs more latency than it gains throughput.")
                        .orElse("The knee is not within these loads; try lighter and heavier ones."),
                Chart.Axis.fromZero("samples/s"),
                Chart.Axis.fitting("ms", series),
                false,
                series);
    }

    private static Chart.Series line(String name, List<Result> rows, ToDoubleFunction<Result> millis) {
        SortedMap<Double, Double> points = new TreeMap<>();
        rows.forEach(row -> points.put(throughput(row), millis.applyAsDouble(row)));
        return Chart.Series.of(name, points);
    }
}
