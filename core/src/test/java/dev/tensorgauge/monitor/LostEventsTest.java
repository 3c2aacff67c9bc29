package dev.tensorgauge.monitor;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tensorgauge.internal.Json;
import dev.tensorgauge.run.ForkOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class LostEventsTest {
    private static final int EVENTS = 20_000;

    private final AtomicLong lost = new AtomicLong();

    private SinkWorker offerAll(Sink sink) {
        SinkWorker worker = new SinkWorker(sink, lost, warning -> {});
        for (int i = 0; i < EVENTS; i++) {
            TrainingEvent event = new TrainingEvent.Metric(i, 0, "loss", i);
            worker.offer(to -> to.accept(event));
        }
        worker.beginClosing();
        return worker;
    }

    @Test
    void aSinkThatThrowsAnErrorLosesEachEvent() throws InterruptedException {
        offerAll(event -> {
                    throw new NoClassDefFoundError("com/acme/Client");
                })
                .awaitClosed(Duration.ofMinutes(1));
        assertThat(lost).hasValue(EVENTS);
    }

    @Test
    void aBacklogAtTheEndIsCounted() throws InterruptedException {
        Semaphore room = new Semaphore(1234);
        SinkWorker worker = offerAll(event -> room.acquireUninterruptibly());
        while (!room.hasQueuedThreads()) {
            Thread.sleep(1);
        }
        worker.awaitClosed(Duration.ofMillis(1));
        room.release(EVENTS);
        worker.awaitClosed(Duration.ofMinutes(1));
        assertThat(lost).hasValue(EVENTS - 1234);
    }

    static final class OnAFullDisk {
        public static void main(String[] arguments) throws Exception {
            LostEventsTest test = new LostEventsTest();
            test.offerAll(Sink.jsonLines(Path.of(arguments[0]))).awaitClosed(Duration.ofMinutes(1));
            test.offerAll(Sink.chromeTrace(Path.of(arguments[1]))).awaitClosed(Duration.ofMinutes(1));
            System.out.print(test.lost);
        }
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void aFullDiskLeavesWholeFilesAndAnExactCount(@TempDir Path folder) throws Exception {
        Path lines = folder.resolve("events.jsonl");
        Path trace = folder.resolve("trace.json");
        Process java = new ProcessBuilder(
                        "bash",
                        "-c",
                        "ulimit -f 300 && exec \"$@\"",
                        "-",
                        ForkOptions.inherited().java().toString(),
                        "-cp",
                        System.getProperty("java.class.path"),
                        OnAFullDisk.class.getName(),
                        lines.toString(),
                        trace.toString())
                .start();
        long counted = Long.parseLong(new String(java.getInputStream().readAllBytes(), UTF_8));
        int inLines = Json.parseSequence(Files.readString(lines), "the lines").size();
        int inTrace = Json.parse(Files.readString(trace), "the trace").size() - 1;
        assertThat(List.of(inLines, inTrace)).allMatch(kept -> kept > 0 && kept < EVENTS);
        assertThat(counted).isEqualTo(2L * EVENTS - inLines - inTrace);
    }

    @Test
    void halfARecordOfAnEarlierRunIsNotGluedToTheNext(@TempDir Path folder) throws IOException {
        Path lines = Files.writeString(folder.resolve("events.jsonl"), "{\"type\":\"me");
        try (Sink sink = Sink.jsonLines(lines)) {
            sink.accept(new TrainingEvent.Metric(1, 2, "loss", 3));
        }
        assertThat(Files.readAllLines(lines))
                .containsExactly(
                        "{\"type\":\"me",
                        "{\"type\":\"metric\",\"step\":1,\"epoch_nanos\":2,\"key\":\"loss\",\"value\":3.0}");
    }
}
