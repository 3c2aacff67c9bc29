package dev.tensorgauge.monitor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tensorgauge.FakeClock;
import dev.tensorgauge.internal.Json;
import dev.tensorgauge.profile.DeviceProbe;
import dev.tensorgauge.profile.Span;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalDouble;
import java.util.OptionalLong;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TrainingMonitorTest {
    private final FakeClock clock = new FakeClock();

    /** Three steps of 10 ms and 32 samples, of which 4 ms are the forward pass. */
    private void train(TrainingMonitor monitor) {
        for (double loss : new double[] {3, 1, Double.NaN}) {
            try (Span ignored = monitor.step(32)) {
                clock.advanceMillis(1);
                monitor.section("forward").time(() -> clock.advanceMillis(4));
                clock.advanceMillis(5);
                monitor.record("loss", loss);
            }
        }
    }

    @Test
    void followsStepsSectionsAndMetrics() {
        List<TrainingEvent> heard = new CopyOnWriteArrayList<>();
        TrainingMonitor monitor = TrainingMonitor.builder()
                .clock(clock)
                .window(2)
                .sink(heard::add)
                .build();
        train(monitor);
        monitor.close();
        TrainingSnapshot snapshot = monitor.snapshot();
        assertThat(snapshot.samplesPerSecond()).hasValue(3200);
        assertThat(snapshot.sections().node("step").orElseThrow().self()).hasMillis(18);
        MetricSnapshot loss = monitor.metric("loss").orElseThrow();
        assertThat(loss)
                .extracting(MetricSnapshot::size, MetricSnapshot::min, MetricSnapshot::max, MetricSnapshot::mean)
                .containsExactly(2, 1.0, 3.0, OptionalDouble.of(2));
        assertThat(loss.firstNonFinite().step()).isEqualTo(3);
        assertThat(snapshot.warnings()).containsExactly("loss became NaN at step 3");
        assertThat(monitor.statusLine()).isEqualTo("! non_finite | step 3 | 3200 samples/s | loss NaN (NaN at step 3)");
        assertThat(heard)
                .filteredOn(TrainingEvent.Step.class::isInstance)
                .extracting(TrainingEvent::step)
                .containsExactly(1L, 2L, 3L);
        assertThat(TrainingSnapshot.fromJson(snapshot.toJson())).isEqualTo(snapshot);
        assertThat(snapshot.merge(snapshot).samplesPerSecond()).hasValue(6400);
        assertThat(snapshot.merge(snapshot).metrics().get("loss").count()).isEqualTo(4);
        assertThatIllegalStateException().isThrownBy(() -> monitor.step(1));
    }

    @ParameterizedTest
    @CsvSource({
        "5, STABLE",
        "1 2, RISING",
        "100 104, STABLE",
        "100 106, RISING",
        "-10 -20 -30, FALLING",
        "-30 -20 -10, RISING",
        "-100 -101 -102, STABLE",
        "0 0 0, STABLE",
        "1 9 2 8 1 9, STABLE",
        "1e300 2e300 3e300, RISING",
        "3 NaN 2 1, FALLING",
        "3 2 1 NaN, NON_FINITE",
        "2 2 2 2 2 2 2 2 2 2 2 2 2 2 2 2 20 2e3 2e6, RISING"
    })
    void trends(String series, Trend expected) {
        assertThat(Trend.of(Stream.of(series.split(" "))
                        .mapToDouble(Double::parseDouble)
                        .toArray()))
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(ints = {20, 1000, 100_000})
    void aTrendDoesNotDependOnTheLength(int length) {
        Random random = new Random(6);
        assertThat(Trend.of(IntStream.range(0, length)
                        .mapToDouble(i -> 2 - (double) i / length + 0.1 * random.nextGaussian())
                        .toArray()))
                .isEqualTo(Trend.FALLING);
        assertThat(Trend.of(IntStream.range(0, length)
                        .mapToDouble(i -> random.nextGaussian())
                        .toArray()))
                .isEqualTo(Trend.STABLE);
    }

    @Test
    void aStuckOrThrowingSinkNeverStallsTheLoop() {
        Semaphore stuck = new Semaphore(0);
        TrainingMonitor monitor = TrainingMonitor.builder()
                .sink(event -> stuck.acquireUninterruptibly())
                .sink(event -> {
                    throw new IOException("disk full");
                })
                .build();
        for (int i = 0; i < 200_000; i++) {
            monitor.record("loss", i);
        }
        assertThat(monitor.snapshot().lostEvents()).isPositive();
        stuck.release(1_000_000);
        monitor.close();
        assertThat(monitor.snapshot().warnings()).contains("a sink threw java.io.IOException: disk full");
    }

    @Test
    @Timeout(60)
    void filesAreWholeWithoutBeingClosed(@TempDir Path folder) throws Exception {
        Path lines = folder.resolve("logs/run.jsonl");
        Path trace = folder.resolve("trace.json");
        try (TrainingMonitor monitor = TrainingMonitor.builder()
                .clock(clock)
                .sink(Sink.jsonLines(lines))
                .sink(Sink.chromeTrace(trace))
                .build()) {
            train(monitor);
            while (!Files.readString(lines).contains("\"step\",\"step\":3")
                    || !Files.readString(trace).contains("{\"step\":3},\"cat\":\"training\",\"dur\":10000")) {
                Thread.sleep(20);
            }
            List<JsonNode> events = new ObjectMapper()
                    .readerFor(JsonNode.class)
                    .<JsonNode>readValues(lines.toFile())
                    .readAll();
            assertThat(events)
                    .filteredOn(event -> event.path("key").asText().equals("loss"))
                    .extracting(event -> event.path("value").asText())
                    .containsExactly("3.0", "1.0", "NaN");
            assertThat(Json.items(new ObjectMapper().readTree(trace.toFile()))
                            .filter(event -> event.path("name").asText().equals("forward"))
                            .map(event -> event.path("dur").asInt()))
                    .containsExactly(4000, 4000, 4000);
        }
    }

    @Test
    void flightRecorderReadsTheEvents(@TempDir Path folder) throws IOException {
        Path file = folder.resolve("run.jfr");
        try (Recording recording = new Recording();
                TrainingMonitor monitor = TrainingMonitor.builder()
                        .clock(clock)
                        .sink(Sink.flightRecorder())
                        .build()) {
            recording.start();
            train(monitor);
            recording.dump(file);
        }
        List<RecordedEvent> events = RecordingFile.readAllEvents(file);
        assertThat(events)
                .filteredOn(event -> event.hasField("elapsed") && event.getLong("step") == 2)
                .extracting(
                        event -> event.getString("label"),
                        event -> event.getDuration("elapsed").toMillis())
                .containsExactlyInAnyOrder(tuple("forward", 4L), tuple("step", 10L));
        assertThat(events)
                .filteredOn(
                        event -> event.hasField("key") && event.getString("key").equals("loss"))
                .hasSize(3);
    }

    @Test
    void resourcesAreSampledAndTheGpusComeFromAProbe() throws InterruptedException {
        ResourceSnapshot plain = ResourceSnapshot.sample();
        assertThat(plain.cpuUtilization()).isBetween(0.0, 1.0);
        assertThat(plain.memoryFraction().orElseThrow()).isStrictlyBetween(0.0, 1.0);
        assertThat(plain.gpuUtilization()).isNull();
        assertThat(ResourceSnapshot.fromJson(plain.toJson())).isEqualTo(plain);
        DeviceProbe card = new DeviceProbe() {
            @Override
            public String name() {
                return "card";
            }

            @Override
            public OptionalLong deviceUsedBytes() {
                return OptionalLong.of(1);
            }

            @Override
            public OptionalLong deviceCapacityBytes() {
                return OptionalLong.of(4);
            }
        };
        assertThat(new ResourceSampler(List.of(card)).sample().gpuMemoryFraction())
                .hasValue(0.25);
    }

    @Test
    void stepsThatOverlapOrNestKeepTheirOwnSamples() {
        List<String> heard = new CopyOnWriteArrayList<>();
        try (TrainingMonitor own = TrainingMonitor.builder()
                .sink(event -> {
                    if (event instanceof TrainingEvent.Step step) {
                        heard.add(step.step() + ":" + step.samples());
                    }
                })
                .build()) {
            Span first = own.step(10);
            Span second = own.step(20);
            first.close();
            own.step(1).close();
            first.close();
            second.close();

            assertThat(own.snapshot().samples()).isEqualTo(31);
        }
        assertThat(heard).containsExactly("1:10", "3:1", "2:20");
    }
}
