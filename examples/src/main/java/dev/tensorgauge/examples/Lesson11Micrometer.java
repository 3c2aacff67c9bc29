package dev.tensorgauge.examples;

import dev.tensorgauge.micrometer.TensorgaugeMeters;
import dev.tensorgauge.monitor.ResourceSampler;
import dev.tensorgauge.profile.LatencyProfiler;
import dev.tensorgauge.profile.Section;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.Random;

/** Shows a profiler and the machine on a dashboard. In Spring, declare the meters as a bean and it binds them. */
public final class Lesson11Micrometer {
    public static void main(String[] arguments) {
        PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
        LatencyProfiler profiler = new LatencyProfiler();
        try (TensorgaugeMeters meters =
                new TensorgaugeMeters().latency("ranker", profiler).resources(new ResourceSampler())) {
            meters.bindTo(registry);
            Section score = profiler.section("score");
            for (int request = 0; request < 100; request++) {
                score.time(() -> new Random(1).doubles(1000).max());
            }
            // The meters refresh themselves every five seconds, which this program won't wait for.
            meters.refresh();
            System.out.println(registry.scrape());
        }
    }
}
