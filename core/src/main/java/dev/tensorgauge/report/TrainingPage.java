package dev.tensorgauge.report;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import dev.tensorgauge.internal.Units;
import dev.tensorgauge.monitor.Curve;
import dev.tensorgauge.monitor.Epoch;
import dev.tensorgauge.monitor.Finding;
import dev.tensorgauge.monitor.MetricSnapshot;
import dev.tensorgauge.monitor.TrainingSnapshot;
import dev.tensorgauge.monitor.WallClock;
import dev.tensorgauge.profile.LatencySnapshot;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One training run, or several, as a page. */
final class TrainingPage {
    private TrainingPage() {}

    static String write(TrainingSnapshot run) {
        HtmlPage page = new HtmlPage(
                run.name().isEmpty() ? "Training run" : run.name(),
                Units.millis(run.elapsedNanos() / 1e6) + " from the first step to the last");
        List<String> lines =
                new ArrayList<>(run.findings().stream().map(Finding::message).toList());
        lines.add(run.steps() + " steps" + (rate(run) == null ? "" : ", " + rate(run) + " samples/s"));
        if (!run.metrics().isEmpty()) {
            lines.add(run.metrics().values().stream()
                    .limit(6)
                    .map(MetricSnapshot::toString)
                    .collect(joining("; ")));
        }
        page.verdict(isBad(run), lines);
        page.warnings(problems(run).toList());
        page.grid(() -> {
            page.bars(time(Map.of("", run)));
            charts(Map.of("", run)).forEach(page::chart);
        });
        page.table(sections(run.sections()));
        page.table(epochs(run.epochs()));
        if (!run.hyperparameters().isEmpty()) {
            page.facts("Hyperparameters", run.hyperparameters());
        }
        return page.toString();
    }

    static String write(TrainingRuns runs) {
        Map<String, TrainingSnapshot> named = runs.byName();
        HtmlPage page = new HtmlPage(named.size() + " training runs", String.join(", ", named.keySet()));
        page.verdict(named.values().stream().anyMatch(TrainingPage::isBad), runs.findings());
        page.warnings(named.entrySet().stream()
                .flatMap(run -> problems(run.getValue()).map(problem -> run.getKey() + ": " + problem))
                .toList());
        page.table(runs.table());
        page.grid(() -> {
            charts(named).forEach(page::chart);
            page.bars(time(named));
        });
        return page.toString();
    }

    static @Nullable String rate(TrainingSnapshot run) {
        return run.samplesPerSecond().isEmpty()
                ? null
                : Units.number(run.samplesPerSecond().getAsDouble());
    }

    private static boolean isBad(TrainingSnapshot run) {
        return !run.findings().isEmpty()
                || run.metrics().values().stream().anyMatch(metric -> metric.nonFiniteCount() > 0);
    }

    private static Stream<String> problems(TrainingSnapshot run) {
        return Stream.concat(
                run.warnings().stream(),
                run.lostEvents() == 0 ? Stream.empty() : Stream.of("sinks lost " + run.lostEvents() + " events"));
    }

    /** One for each metric, and then for each figure that the monitor took itself. */
    private static Stream<Chart> charts(Map<String, TrainingSnapshot> runs) {
        return Stream.concat(
                        runs.values().stream().flatMap(run -> run.metrics().keySet().stream()),
                        runs.values().stream().flatMap(run -> run.curves().keySet().stream()))
                .distinct()
                .map(key -> chart(key, runs));
    }

    private static Chart chart(String key, Map<String, TrainingSnapshot> runs) {
        List<Chart.Series> series = new ArrayList<>();
        Set<String> notes = new LinkedHashSet<>();
        runs.forEach((name, run) -> {
            Curve curve = run.curves().get(key);
            MetricSnapshot metric = run.metrics().get(key);
            String label = name.isEmpty() ? key : name;
            if (curve != null) {
                boolean isThinned = curve.points().stream().anyMatch(point -> point.min() < point.max());
                series.add(series(
                        name.isEmpty() && isThinned ? "mean" : label,
                        curve.points(),
                        Curve.Point::step,
                        Curve.Point::mean));
                if (isThinned) {
                    notes.add("Each point stands for several steps.");
                }
                if (isThinned && runs.size() == 1) {
                    series.add(series("highest", curve.points(), Curve.Point::step, Curve.Point::max));
                }
            } else if (metric != null) {
                series.add(series(label, metric.points(), MetricSnapshot.Point::step, MetricSnapshot.Point::value));
                long all = metric.count() + metric.nonFiniteCount();
                if (metric.size() < all) {
                    notes.add("The latest " + metric.size() + " of " + all + " values.");
                }
            }
        });
        Chart.Axis fitting = Chart.Axis.fitting("value", series);
        return new Chart(
                key,
                String.join(" ", notes),
                Chart.Axis.counting("step"),
                fitting.log() ? fitting : Chart.Axis.linear("value"),
                false,
                series);
    }

    /** Values of one step, from merged monitors say, show as their mean. */
    private static <P> Chart.Series series(
            String name, List<P> points, ToLongFunction<P> step, ToDoubleFunction<P> value) {
        return Chart.Series.of(
                name,
                points.stream()
                        .collect(groupingBy(
                                point -> (double) step.applyAsLong(point),
                                TreeMap::new,
                                Collectors.averagingDouble(value))));
    }

    private static Bars time(Map<String, TrainingSnapshot> runs) {
        Map<String, List<Bars.Bar>> groups = new LinkedHashMap<>();
        runs.forEach((name, run) -> groups.put(name, bars(run)));
        return new Bars("Where the time went", "Each section's own time, less that of the sections inside it.", groups);
    }

    private static List<Bars.Bar> bars(TrainingSnapshot run) {
        WallClock clock = run.wallClock();
        if (clock.parts().isEmpty()) {
            return run.sections().tree().stream()
                    .map(node -> new Bars.Bar(
                            String.join(" > ", node.path()),
                            node.selfNanos().doubleValue(),
                            Units.duration(node.self())))
                    .sorted(Comparator.comparingDouble(bar -> -bar.length()))
                    .toList();
        }
        BiFunction<String, Long, Bars.Bar> bar = (label, nanos) -> new Bars.Bar(
                label, nanos.doubleValue(), Units.millis(nanos / 1e6) + ", " + Units.percent(clock.shareOf(nanos)));
        return Stream.concat(
                        clock.parts().stream().map(part -> bar.apply(part.label(), part.nanos())),
                        Stream.ofNullable(clock.gcNanos()).map(nanos -> bar.apply("GC pauses, within those", nanos)))
                .toList();
    }

    private static Table epochs(List<Epoch> epochs) {
        List<String> keys = epochs.stream()
                .flatMap(epoch -> epoch.means().keySet().stream())
                .distinct()
                .limit(6)
                .toList();
        List<List<@Nullable String>> rows = new ArrayList<>();
        for (Epoch epoch : epochs) {
            List<@Nullable String> row = new ArrayList<>(List.of(
                    String.valueOf(epoch.number()),
                    String.valueOf(epoch.lastStep()),
                    String.valueOf(epoch.samples()),
                    Units.millis(epoch.elapsedNanos() / 1e6)));
            keys.forEach(key -> row.add(Optional.ofNullable(epoch.means().get(key))
                    .map(Units::number)
                    .orElse(null)));
            rows.add(row);
        }
        return new Table(
                "Epochs, with each metric's mean",
                Stream.concat(Stream.of("", "last step", "samples", "time"), keys.stream())
                        .toList(),
                rows);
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
