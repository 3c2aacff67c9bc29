package dev.tensorgauge.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tensorgauge.internal.Units;
import dev.tensorgauge.profile.LatencyStats;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.HistogramLogWriter;

/** HdrHistogram's log: one histogram of nanoseconds for each row, tagged with its label. */
final class HistogramLog {
    private HistogramLog() {}

    /** Rows are laid end to end from time zero, each as long as its measurement. */
    static String write(Report report) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        HistogramLogWriter log = new HistogramLogWriter(new PrintStream(bytes, true, UTF_8));
        log.outputLogFormatVersion();
        log.outputComment("Tensorgauge run of " + Units.printable(String.valueOf(report.timestamp()))
                + "; values are nanoseconds");
        log.outputLegend();
        double start = 0;
        for (Result row : report.results()) {
            if (row.distribution() != null) {
                Histogram histogram = new Histogram(3);
                row.distribution().histogram().forEach(histogram::recordValueWithCount);
                // A tag may hold no comma and no space.
                histogram.setTag(row.label().replaceAll("[,\\p{Z}\\p{Cc}]+", "_"));
                double end = start + seconds(row, row.distribution());
                log.outputIntervalHistogram(start, end, histogram);
                start = end;
            }
        }
        return bytes.toString(UTF_8);
    }

    /** Its own time, without the turns of other rows in between. */
    private static double seconds(Result row, LatencyStats calls) {
        Double rate = row.traffic() == null ? null : row.traffic().achievedRate();
        return rate == null || rate <= 0 ? calls.total().toNanos() / 1e9 : calls.count() / rate;
    }
}
