package dev.tensorgauge.report;

import dev.tensorgauge.internal.Require;
import dev.tensorgauge.internal.TextFiles;
import dev.tensorgauge.stats.Statistics;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Many saved reports in the order of their commits, and the points at which a figure changed. {@link #toString} lists
 * those, and the HTML has a chart of each figure.
 *
 * @param warnings files that were passed over
 */
public record History(List<Point> points, List<Series> series, List<Shift> shifts, List<String> warnings) {
    // For all of a history's series together.
    private static final double FALSE_ALARMS = 0.03;

    /** One report, by its commit, or by its time if it has none. */
    public record Point(String label, String timestamp, Provenance provenance, Environment environment) {}

    /** One figure of one row, with a value for each point, or null where that report lacks it. */
    public record Series(String row, String figure, List<@Nullable Double> values) {}

    /**
     * A lasting change in a figure.
     *
     * @param point the first at the new level, counted from 0
     * @param before the median of the old level
     * @param besides what else changed there, such as the weights or the machine
     */
    public record Shift(
            String row, String figure, int point, double before, double after, Verdict verdict, List<String> besides) {}

    public History {
        points = List.copyOf(points);
        series = List.copyOf(series);
        shifts = List.copyOf(shifts);
        warnings = List.copyOf(warnings);
    }

    public static History of(List<Report> reports) {
        Require.atLeast(1, reports.size(), "the count of reports");
        return of(reports.stream().map(HistoryEntry::of).toList(), List.of());
    }

    /** Reads the JSON reports in a folder and below it, one at a time. Other JSON files are passed over, with a warning. */
    public static History load(Path folder) {
        if (!Files.isDirectory(folder)) {
            throw new IllegalArgumentException(folder + " is not a folder; give one that holds reports saved as JSON");
        }
        List<HistoryEntry> entries = new ArrayList<>();
        List<String> warnings = new ArrayList<>();
        try (Stream<Path> files = Files.walk(folder.toRealPath())) {
            for (Path file : files.filter(
                            each -> each.toString().matches("(?is).*\\.json") && Files.isRegularFile(each))
                    .sorted()
                    .toList()) {
                try {
                    entries.add(HistoryEntry.of(Report.load(file)));
                } catch (IllegalArgumentException notAReport) {
                    warnings.add("passed over " + file.getFileName() + ": " + notAReport.getMessage());
                }
            }
        } catch (IOException e) {
            throw new IllegalArgumentException(folder + " can't be read (" + e + "); check its permissions", e);
        }
        if (entries.isEmpty()) {
            throw new IllegalArgumentException(folder + " holds no report"
                    + (warnings.isEmpty() ? "" : " (" + warnings.get(0) + ")") + "; save some there with -o NAME.json");
        }
        return of(entries, warnings);
    }

    private static History of(List<HistoryEntry> unordered, List<String> warnings) {
        List<HistoryEntry> entries =
                unordered.stream().sorted(HistoryEntry.IN_ORDER).toList();
        List<Point> points = entries.stream().map(HistoryEntry::point).toList();
        List<Series> series = entries.stream()
                .flatMap(entry -> entry.figures().keySet().stream())
                .distinct()
                .map(key -> new Series(
                        key.row(),
                        key.figure(),
                        entries.stream()
                                .<@Nullable Double>map(entry -> entry.figures().get(key))
                                .toList()))
                .toList();
        List<Shift> shifts = series.stream()
                .flatMap(each -> shiftsOf(each, points, FALSE_ALARMS / series.size()).stream())
                .sorted(Comparator.comparingInt(shift -> -shift.point()))
                .toList();
        return new History(points, series, shifts, warnings);
    }

    private static List<Shift> shiftsOf(Series series, List<Point> points, double falseAlarms) {
        int[] present = IntStream.range(0, points.size())
                .filter(point -> series.values().get(point) != null)
                .toArray();
        double[] values = IntStream.of(present)
                .mapToDouble(point -> Objects.requireNonNull(series.values().get(point)))
                .toArray();
        boolean isQuality = series.figure().startsWith(Change.QUALITY);
        // The noise of a time is a share of it.
        List<Integer> bounds = new ArrayList<>(ChangePoints.of(
                isQuality ? values : DoubleStream.of(values).map(Math::log).toArray(), falseAlarms));
        bounds.add(0, 0);
        bounds.add(values.length);
        List<Shift> shifts = new ArrayList<>();
        for (int i = 1; i < bounds.size() - 1; i++) {
            int at = bounds.get(i);
            double before = Statistics.median(Arrays.copyOfRange(values, bounds.get(i - 1), at));
            double after = Statistics.median(Arrays.copyOfRange(values, at, bounds.get(i + 1)));
            if (Math.abs(after - before) > (isQuality ? 0.002 : 0.02) * Math.abs(before)) {
                shifts.add(new Shift(
                        series.row(),
                        series.figure(),
                        present[at],
                        before,
                        after,
                        verdict(series.figure(), after > before),
                        besides(points.get(present[at - 1]), points.get(present[at]))));
            }
        }
        return shifts;
    }

    private static Verdict verdict(String figure, boolean rose) {
        if (figure.startsWith(Change.QUALITY) || figure.equals(Change.PEAK_RSS)) {
            return rose == figure.equals(Change.PEAK_RSS) ? Verdict.WORSE : Verdict.BETTER;
        }
        return rose ? Verdict.SLOWER : Verdict.FASTER;
    }

    private static List<String> besides(Point before, Point after) {
        List<String> others = new ArrayList<>(before.provenance().differences(after.provenance()));
        Map<String, String> then = before.environment().facts();
        Map<String, String> now = after.environment().facts();
        Stream.of("CPU", "Processors", "CPU quota", "JDK", "JVM flags", "Tensorgauge")
                .filter(fact -> !Objects.equals(then.get(fact), now.get(fact)))
                .forEach(fact -> others.add(fact + " changed from " + then.getOrDefault(fact, "none") + " to "
                        + now.getOrDefault(fact, "none")));
        return others;
    }

    /** The history as "text", "html", "markdown" or "json". */
    public String format(String format) {
        return new HistoryWriter(this).write(ReportWriter.named(format).name());
    }

    /** Saves in the format that the file's extension names. The file is replaced in one step, or not at all. */
    public void save(Path file) throws IOException {
        TextFiles.write(file, format(ReportWriter.forFile(file).name()));
    }

    @Override
    public String toString() {
        return format("text");
    }
}
