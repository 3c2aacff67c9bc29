package dev.tensorgauge.report;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tensorgauge.internal.Json;
import dev.tensorgauge.model.Variant;
import dev.tensorgauge.profile.LatencyStats;
import dev.tensorgauge.stats.Interval;
import java.util.Objects;

/** The JSON of JMH's sample mode, for the tools that chart it. It has no place for a row that did not succeed. */
final class JmhWriter {
    private static final double[] PERCENTILES = {0, 50, 90, 95, 99, 99.9, 99.99, 99.999, 99.9999, 100};

    private JmhWriter() {}

    static String write(Report report) {
        ArrayNode all = Json.array();
        for (Result row : report.results()) {
            if (row.isOk() && row.latencyMs() != null && row.confidence() != null && row.distribution() != null) {
                ObjectNode entry = describe(all.addObject(), row, row.confidence(), report.environment());
                metric(
                        entry.putObject("primaryMetric"),
                        row,
                        row.latencyMs().mean(),
                        row.confidence().meanMs(),
                        row.distribution());
                entry.putObject("secondaryMetrics");
            }
        }
        return Json.pretty(all) + "\n";
    }

    /** Readers split a benchmark's name at its dots, into a class and a method. */
    private static ObjectNode describe(ObjectNode entry, Result row, Confidence confidence, Environment environment) {
        entry.put("benchmark", "tensorgauge." + row.model().replace('.', '_') + ".call")
                .put("mode", "sample")
                .put("threads", row.traffic() == null ? 1 : row.traffic().callers())
                .put(
                        "forks",
                        row.memory() != null && Memory.FORK.equals(row.memory().rssScope())
                                ? Math.max(1, confidence.forkMediansMs().size())
                                : 0);
        environment.jvmFlags().forEach(entry.putArray("jvmArgs")::add);
        entry.put("jdkVersion", environment.jdk())
                .put("measurementIterations", 1)
                .put("measurementBatchSize", 1);
        ObjectNode parameters = entry.putObject("params").put("workload", row.workload());
        String variant = new Variant(row.backend(), row.variant().precision(), row.threads()).toString();
        if (!variant.isEmpty()) {
            parameters.put("variant", variant);
        }
        row.parameters()
                .forEach((name, value) -> parameters.put(parameters.has(name) ? "parameters." + name : name, value));
        return entry;
    }

    /** JMH writes an unknown error as the string "NaN". */
    private static void metric(ObjectNode metric, Result row, double mean, Interval interval, LatencyStats calls) {
        metric.put("score", mean)
                .put("scoreError", Double.isFinite(interval.halfWidth()) ? interval.halfWidth() : Double.NaN);
        metric.putArray("scoreConfidence")
                .add(Objects.requireNonNullElse(interval.low(), Double.NaN))
                .add(Objects.requireNonNullElse(interval.high(), Double.NaN));
        ObjectNode percentiles = metric.putObject("scorePercentiles");
        for (double percentile : PERCENTILES) {
            row.percentileMs(percentile).ifPresent(millis -> percentiles.put(Double.toString(percentile), millis));
        }
        ArrayNode buckets = metric.put("scoreUnit", "ms/op")
                .putArray("rawDataHistogram")
                .addArray()
                .addArray();
        calls.histogram()
                .forEach((nanos, count) -> buckets.addArray().add(nanos / 1e6).add(count));
    }
}
