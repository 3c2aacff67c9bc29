package dev.tensorgauge.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tensorgauge.internal.Units;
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
            if (row.distribution() != null && row.samples() != null) {
                Histogram histogram = new Histogram(3);
                row.distribution().histogram().forEach(histogram::recordValueWithCount);
                // A tag may hold no comma and no space.
                histogram.setTag(row.label().replaceAll("[,\\p{Z}\\p{Cc}]+", "_"));
                double end = start + seconds(row.samples());
                log.outputIntervalHistogram(start, end, histogram);
                start = end;
            }
        }
        return bytes.toString(UTF_8);
    }

    private static double seconds(Samples calls) {
        int last = calls.startNanos().size() - 1;
        return last < 0
                ? 0
                : (calls.startNanos().get(last)
                                + calls.durationNanos().get(last)
                                - calls.startNanos().get(0))
                        / 1e9;
    }
}
