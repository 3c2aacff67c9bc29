package dev.tensorgauge.report;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import dev.tensorgauge.internal.Units;
import dev.tensorgauge.monitor.MetricSnapshot;
import dev.tensorgauge.monitor.TrainingSnapshot;
import dev.tensorgauge.profile.LatencySnapshot;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A training run as a page. */
final class TrainingPage {
    private TrainingPage() {}

    static String write(TrainingSnapshot run) {
        HtmlPage page = new HtmlPage(
                "Training run", Units.millis(run.elapsedNanos() / 1e6) + " from the first step to the last");
        List<String> lines =
                new ArrayList<>(List.of(run.toString().lines().findFirst().orElseThrow()));
        if (!run.metrics().isEmpty()) {
            lines.add(run.metrics().values().stream()
                    .limit(6)
                    .map(MetricSnapshot::toString)
                    .collect(joining("; ")));
        }
        page.verdict(run.metrics().values().stream().anyMatch(metric -> metric.nonFiniteCount() > 0), lines);
        page.warnings(Stream.concat(
                        run.warnings().stream(),
                        run.lostEvents() == 0
                                ? Stream.empty()
                                : Stream.of("sinks lost " + run.lostEvents() + " events"))
                .toList());
        page.grid(() -> {
            run.metrics().values().forEach(metric -> page.chart(chart(metric)));
            page.bars(time(run.sections()));
        });
        page.table(sections(run.sections()));
        return page.toString();
    }

    /** Values of one step, from merged monitors say, show as their mean. */
    private static Chart chart(MetricSnapshot metric) {
        SortedMap<Double, Double> points = metric.points().stream()
                .collect(groupingBy(
                        point -> (double) point.step(),
                        TreeMap::new,
                        Collectors.averagingDouble(MetricSnapshot.Point::value)));
        long all = metric.count() + metric.nonFiniteCount();
        return new Chart(
                metric.key(),
                metric.size() < all ? "The latest " + metric.size() + " of " + all + " values." : "",
                Chart.Axis.counting("step"),
                Chart.Axis.linear("value"),
                false,
                List.of(Chart.Series.of(metric.key(), points)));
    }

    private static Bars time(LatencySnapshot sections) {
        List<Bars.Bar> bars = sections.tree().stream()
                .map(node -> new Bars.Bar(
                        String.join(" > ", node.path()), node.selfNanos().doubleValue(), Units.duration(node.self())))
                .sorted(Comparator.comparingDouble(bar -> -bar.length()))
                .toList();
        return new Bars(
                "Where the time went",
                "Each section's own time, less that of the sections inside it.",
                Map.of("", bars));
    }

    private static Table sections(LatencySnapshot snapshot) {
        List<List<@Nullable String>> rows = new ArrayList<>();
        snapshot.sections()
                .forEach((label, stats) -> rows.add(Arrays.<@Nullable String>asList(
                        label,
                        String.valueOf(stats.count()),
                        Units.duration(stats.mean()),
                        Tables.percentile(stats, 50),
                        Tables.percentile(stats, 95),
                        Tables.percentile(stats, 99),
                        Units.duration(stats.max()))));
        return new Table("Sections", List.of("", "count", "mean", "p50", "p95", "p99", "max"), rows);
    }
}
