package dev.tensorgauge.monitor;

import dev.tensorgauge.internal.StatusLine;
import dev.tensorgauge.internal.Units;
import java.util.Comparator;
import java.util.Queue;
import java.util.StringJoiner;
import java.util.concurrent.ConcurrentLinkedQueue;

/** A run's state on standard error. The loop never writes it, since a terminal or a pipe can block. */
final class LiveLine {
    private final StatusLine line = StatusLine.onStandardError();
    private final Queue<Finding> news = new ConcurrentLinkedQueue<>();

    static String text(RunLog log, long step) {
        StringJoiner text = new StringJoiner(" | ");
        log.findings().stream().map(Finding::kind).distinct().forEach(kind -> text.add("! " + kind));
        text.add("step " + step);
        log.samplesPerSecond().ifPresent(rate -> text.add(Units.number(rate) + " samples/s"));
        log.metrics.values().stream()
                .sorted(Comparator.comparing((MetricSeries metric) -> !metric.role.isLoss())
                        .thenComparing(metric -> metric.key))
                .limit(3)
                .forEach(metric -> metric.snapshot().ifPresent(snapshot -> text.add(snapshot.toString())));
        return text.toString();
    }

    /** It gets a line that stays. */
    void announce(Finding finding) {
        news.add(finding);
    }

    void update(String text) {
        printNews();
        line.update(text);
    }

    void end(String text) {
        printNews();
        line.println(text);
    }

    private void printNews() {
        for (Finding finding = news.poll(); finding != null; finding = news.poll()) {
            line.println("! " + finding);
        }
    }
}
