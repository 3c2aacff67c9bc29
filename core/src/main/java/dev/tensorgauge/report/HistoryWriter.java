package dev.tensorgauge.report;

import dev.tensorgauge.internal.Json;
import dev.tensorgauge.internal.Units;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A history in each format that has a form for one. */
record HistoryWriter(History history) {
    private static final int MOST_TICKS = 4;
    private static final int LEAST_REPORTS = 10;

    String write(String format) {
        return switch (format) {
            case "text", "details" -> TextWriter.write(answer(), table(), notes());
            case "markdown" -> MarkdownWriter.write(title(), answer(), table(), notes());
            case "json" -> Json.writeVersioned(1, history) + "\n";
            case "html" -> page();
            default ->
                throw new IllegalArgumentException(
                        "a history can't be written as " + format + "; use text, json, html or markdown");
        };
    }

    private String title() {
        return "History of " + history.points().size() + " reports";
    }

    private String label(int point) {
        return history.points().get(point).label();
    }

    private List<String> answer() {
        if (history.shifts().isEmpty()) {
            return List.of("No lasting change is found in " + history.points().size() + " reports"
                    + (history.points().size() < LEAST_REPORTS ? ", which are too few to show one." : "."));
        }
        return history.shifts().stream()
                .map(shift -> "At " + label(shift.point()) + ", " + shift.figure() + " of " + shift.row()
                        + " went from "
                        + Change.show(shift.figure(), shift.before()) + " to "
                        + Change.show(shift.figure(), shift.after())
                        + (shift.before() > 0
                                ? Units.format(" (%+.1f%%)", 100 * (shift.after() / shift.before() - 1))
                                : "")
                        + ": " + shift.verdict() + "."
                        + (shift.besides().isEmpty() ? "" : " There, " + String.join(", and ", shift.besides()) + "."))
                .toList();
    }

    private List<String> notes() {
        List<String> notes = new ArrayList<>(history.warnings());
        if (!history.shifts().isEmpty()) {
            notes.add(
                    "Where a change is no more than twice the noise, its cause may lie a report or two to either side. The live gate can tell.");
        }
        return notes;
    }

    private Table table() {
        List<List<@Nullable String>> rows = new ArrayList<>();
        for (History.Series series : history.series()) {
            List<Double> values =
                    series.values().stream().flatMap(Stream::ofNullable).toList();
            rows.add(Arrays.<@Nullable String>asList(
                    series.row(),
                    series.figure(),
                    String.valueOf(values.size()),
                    Change.show(series.figure(), values.get(0)),
                    Change.show(series.figure(), values.get(values.size() - 1)),
                    String.valueOf(shiftsOf(series).size())));
        }
        return new Table("Figures", List.of("", "figure", "reports", "first", "latest", "changes"), rows);
    }

    private List<History.Shift> shiftsOf(History.Series series) {
        return history.shifts().stream()
                .filter(shift ->
                        shift.row().equals(series.row()) && shift.figure().equals(series.figure()))
                .sorted(Comparator.comparingInt(History.Shift::point))
                .toList();
    }

    private String page() {
        HtmlPage page = new HtmlPage(
                title(), "From " + label(0) + " to " + label(history.points().size() - 1));
        page.verdict(history.shifts().stream().anyMatch(shift -> shift.verdict().isRegression()), answer());
        page.grid(() -> history.series().forEach(series -> page.chart(chart(series))));
        page.table(table());
        page.notes(notes());
        return page.toString();
    }

    private Chart chart(History.Series series) {
        boolean isMemory = series.figure().equals(Change.PEAK_RSS);
        double unit = isMemory ? 0x1p20 : 1;
        List<History.Shift> shifts = shiftsOf(series);
        SortedMap<Double, Double> measured = new TreeMap<>();
        SortedMap<Double, Double> levels = new TreeMap<>();
        for (int point = 0; point < history.points().size(); point++) {
            Double value = series.values().get(point);
            if (value != null) {
                measured.put(point + 1.0, value / unit);
            }
        }
        for (History.Shift shift : shifts) {
            levels.putIfAbsent(measured.firstKey(), shift.before() / unit);
            levels.put((double) shift.point(), shift.before() / unit);
            levels.put(shift.point() + 1.0, shift.after() / unit);
            levels.put(measured.lastKey(), shift.after() / unit);
        }
        List<Chart.Tick> ticks = shifts.size() > MOST_TICKS
                ? List.of()
                : shifts.stream()
                        .map(shift -> new Chart.Tick(shift.point() + 1.0, label(shift.point())))
                        .toList();
        return new Chart(
                series.figure() + " of " + series.row(),
                "",
                new Chart.Axis("reports, in order", false, false, true, ticks),
                Chart.Axis.linear(isMemory ? "MB" : series.figure().startsWith(Change.QUALITY) ? "value" : "ms"),
                false,
                List.of(Chart.Series.of("measured", measured), Chart.Series.of("level", levels)));
    }
}
