package dev.tensorgauge.micrometer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.tensorgauge.monitor.ResourceSampler;
import dev.tensorgauge.monitor.TrainingMonitor;
import dev.tensorgauge.profile.AccuracyMeter;
import dev.tensorgauge.profile.LatencyProfiler;
import dev.tensorgauge.profile.MemoryProfiler;
import dev.tensorgauge.profile.Section;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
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
            assertThat(scrape().keySet()).isNotEmpty().allMatch(name -> name.contains("_total{"));
            assertThatIllegalArgumentException().isThrownBy(() -> meters.latency("net", profiler));
        }
    }

    @Test
    void recentPercentilesAndBucketsShowASlowSpellThatAllTimeHides() {
        LatencyProfiler profiler = new LatencyProfiler();
        Section score = profiler.section("s");
        AtomicLong now = new AtomicLong();
        try (TensorgaugeMeters meters = new TensorgaugeMeters(Duration.ofDays(1)).latency("n", profiler)) {
            meters.clock = now::get;
            IntStream.range(0, 200_000).forEach(call -> score.record(Duration.ofNanos(38_000)));
            meters.bindTo(registry);
            now.addAndGet(60_000_000_000L);
            IntStream.range(0, 60).forEach(call -> score.record(Duration.ofMillis(50)));
            meters.refresh();

            String p99 = "seconds{name=\"n\",percentile=\"99\",section=\"s\"}";
            assertThat(scrape().get("tensorgauge_section_latency_" + p99)).isCloseTo(38e-6, withinPercentage(0.1));
            assertThat(scrape().get("tensorgauge_section_latency_recent_" + p99))
                    .isCloseTo(0.05, withinPercentage(0.1));
            String bucket = "tensorgauge_section_calls_within_total{le=\"%s\",name=\"n\",section=\"s\"}";
            assertThat(Stream.of("0.000025", "0.00005", "0.025", "0.05", "+Inf")
                            .map(le -> scrape().get(bucket.replace("%s", le))))
                    .containsExactly(0.0, 200_000.0, 200_000.0, 200_060.0, 200_060.0);

            now.addAndGet(60_000_000_000L);
            meters.refresh();
            assertThat(scrape().keySet()).noneMatch(name -> name.contains("recent"));
        }
    }

    @Test
    void failuresAreCountedApartAndNoCounterFallsAtAReset() {
        LatencyProfiler profiler = new LatencyProfiler();
        Section score = profiler.section("s");
        String tags = "_total{name=\"n\",section=\"s\"}";
        try (TensorgaugeMeters meters = new TensorgaugeMeters(Duration.ofDays(1)).latency("n", profiler)) {
            score.time(() -> 1);
            assertThatIllegalArgumentException().isThrownBy(() -> score.time(() -> Integer.parseInt("x")));
            meters.bindTo(registry);
            profiler.reset();
            IntStream.range(0, 3).forEach(call -> score.time(() -> 1));
            meters.refresh();
            assertThat(scrape())
                    .containsEntry("tensorgauge_section_calls" + tags, 5.0)
                    .containsEntry("tensorgauge_section_failures" + tags, 1.0);
            profiler.reset();
            meters.refresh();
            score.time(() -> 1);
            meters.refresh();
            assertThat(scrape()).containsEntry("tensorgauge_section_calls" + tags, 6.0);
        }
    }
}
