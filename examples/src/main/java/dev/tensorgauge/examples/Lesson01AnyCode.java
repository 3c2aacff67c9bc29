package dev.tensorgauge.examples;

import dev.tensorgauge.Benchmark;
import dev.tensorgauge.model.Model;
import dev.tensorgauge.report.Report;
import java.util.Arrays;

/** Measures a lambda. This needs only tensorgauge-core, on Java 17 or later. */
public final class Lesson01AnyCode {
    public static void main(String[] arguments) {
        // The first lambda makes an input, outside the timing. The second is timed, and its result is consumed.
        Model sorter = Model.ofSeeded(
                "sort",
                (shape, random) -> random.doubles(10_000L * shape.batchSize()).toArray(),
                // Inputs are used again and again, so a call must not change its own.
                scores -> Arrays.stream(scores).sorted().toArray());

        // Without these counts, it would warm up until the JVM is steady, and measure until the median is known to 1%.
        Report report =
                Benchmark.of(sorter).batchSizes(1, 8).warmup(50).iterations(100).run();

        System.out.println(report);
        System.out.println(
                "median at batch 8: " + report.results().get(1).percentileMs(50).orElseThrow() + " ms");
    }
}
