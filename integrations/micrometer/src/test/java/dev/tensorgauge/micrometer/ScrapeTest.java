package dev.tensorgauge.micrometer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.tensorgauge.monitor.ResourceSampler;
import dev.tensorgauge.monitor.TrainingMonitor;
import dev.tensorgauge.profile.AccuracyMeter;
import dev.tensorgauge.profile.LatencyProfiler;
import dev.tensorgauge.profile.MemoryProfiler;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class ScrapeTest {
    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);

    private Map<String, Double> scrape() {
        return registry.scrape()
                .lines()
                .filter(line -> !line.startsWith("#"))
                .collect(Collectors.toMap(
                        line -> line.substring(0, line.lastIndexOf(' ')),
                        line -> Double.valueOf(line.substring(line.lastIndexOf(' ')))));
    }

    @Test
    void figuresReachAScrapeInBaseUnitsAndWhatIsUnknownIsAbsent() {
        LatencyProfiler profiler = new LatencyProfiler();
        IntStream.rangeClosed(1, 100)
                .forEach(millis -> profiler.section("for\"ward").record(Duration.ofMillis(millis)));
        AccuracyMeter accuracy = new AccuracyMeter();
        accuracy.add(new float[] {3, 4}, new float[] {4, 3});
        try (MemoryProfiler memory = new MemoryProfiler();
                TrainingMonitor monitor = TrainingMonitor.builder().build();
                TensorgaugeMeters meters = new TensorgaugeMeters()) {
            monitor.step(32).close();
            monitor.record("loss", 0.25);
            meters.latency("net", profiler)
                    .accuracy("int8", accuracy)
                    .memory(memory)
                    .resources(new ResourceSampler())
                    .training("run", monitor)
                    .bindTo(registry);

            Map<String, Double> seen = scrape();
            String section = "section=\"for\\\"ward\"}";
            assertThat(seen)
                    .containsEntry("tensorgauge_section_calls_total{name=\"net\"," + section, 100.0)
                    .containsEntry("tensorgauge_section_time_seconds_total{name=\"net\"," + section, 5.05)
                    .containsEntry("tensorgauge_accuracy_cosine{name=\"int8\"}", 0.96)
                    .containsEntry("tensorgauge_training_samples_total{name=\"run\"}", 32.0)
                    .containsEntry("tensorgauge_training_metric{key=\"loss\",name=\"run\"}", 0.25)
                    .containsKeys(
                            "tensorgauge_memory_peak_bytes{figure=\"heap_used\"}",
                            "tensorgauge_host_memory_capacity_bytes");
            assertThat(seen.get("tensorgauge_section_latency_seconds{name=\"net\",percentile=\"95\"," + section))
                    .isCloseTo(0.095, withinPercentage(0.1));
            assertThat(seen.keySet()).noneMatch(name -> name.contains("gpu") || name.contains("divergence"));
        }
        assertThat(scrape()).isEmpty();
    }

    @Test
    @Timeout(60)
    void sectionsComeAndGoByThemselves() throws InterruptedException {
        LatencyProfiler profiler = new LatencyProfiler();
        try (TensorgaugeMeters meters = new TensorgaugeMeters(Duration.ofMillis(5)).latency("net", profiler)) {
            meters.bindTo(registry);
            assertThat(scrape()).isEmpty();
            profiler.section("late").record(Duration.ofMillis(1));
            while (!registry.scrape().contains("late")) {
                Thread.sleep(5);
            }
            profiler.reset();
            meters.refresh();
            assertThat(scrape()).isEmpty();
            assertThatIllegalArgumentException().isThrownBy(() -> meters.latency("net", profiler));
        }
    }
}
