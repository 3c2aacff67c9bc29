package dev.tensorgauge.report;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A comparison as a page. */
final class ComparisonPage {
    private ComparisonPage() {}

    static String write(ComparisonReport comparison) {
        HtmlPage page = new HtmlPage("Comparison", comparison.candidate() + " against " + comparison.baseline());
        page.verdict(
                comparison.hasRegression() || comparison.isUndecided(),
                Stream.concat(Stream.of(comparison.headline()), comparison.notes().stream())
                        .toList());
        page.warnings(comparison.warnings());
        page.table(comparison.table());
        page.grid(() -> {
            comparison.changes().stream()
                    .map(Change::figure)
                    .distinct()
                    .forEach(figure -> page.bars(sideBySide(comparison, figure)));
            comparison.changes().forEach(change -> page.chart(pairs(change, comparison.threshold())));
        });
        return page.toString();
    }

    private static Bars sideBySide(ComparisonReport comparison, String figure) {
        Map<String, List<Bars.Bar>> groups = new LinkedHashMap<>();
        for (Change change : comparison.changes()) {
            if (change.figure().equals(figure) && change.baseline() != null && change.candidate() != null) {
                groups.put(
                        change.row() + ": " + change.verdict(),
                        List.of(
                                bar("baseline", change, change.baseline()),
                                bar("candidate", change, change.candidate())));
            }
        }
        return new Bars(figure.equals(Change.LATENCY) ? "Median latency" : figure, "Shorter is better.", groups);
    }

    private static Bars.Bar bar(String side, Change change, double value) {
        return new Bars.Bar(side, Math.max(0, value), String.valueOf(change.show(value)));
    }

    private static Chart pairs(Change change, double threshold) {
        int count = change.pairRatios().size();
        double[] ends = {1, count};
        List<Chart.Series> series = count == 0
                ? List.of()
                : List.of(
                        new Chart.Series(
                                "ratio",
                                IntStream.rangeClosed(1, count).asDoubleStream().toArray(),
                                change.pairRatios().stream()
                                        .mapToDouble(Double::doubleValue)
                                        .toArray()),
                        new Chart.Series("slower above", ends, new double[] {1 + threshold, 1 + threshold}),
                        new Chart.Series(
                                "faster below", ends, new double[] {1 / (1 + threshold), 1 / (1 + threshold)}));
        return new Chart(
                "Each fresh pair, " + change.row(),
                "",
                Chart.Axis.counting("pair"),
                Chart.Axis.linear("candidate / baseline"),
                false,
                series);
    }
}
