package dev.tensorgauge.examples;

import dev.tensorgauge.Microbenchmark;
import dev.tensorgauge.monitor.Sink;
import dev.tensorgauge.monitor.TrainingMonitor;
import dev.tensorgauge.profile.AccuracyMeter;
import dev.tensorgauge.profile.AccuracySnapshot;
import dev.tensorgauge.profile.EngineProfile;
import dev.tensorgauge.profile.LoadProfile;
import dev.tensorgauge.profile.MemoryProfiler;
import dev.tensorgauge.profile.Section;
import dev.tensorgauge.profile.Span;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;

/**
 * Trains a classifier on the CPU backend with every profiler on. It writes its logs into the folder in the first
 * argument.
 */
public final class Lesson03TrainingLoop {
    private static final int BATCH = 64;
    private static final int EPOCHS = 10;
    private static final int STEPS_PER_EPOCH = 100;

    public static void main(String[] arguments) throws IOException {
        Path logs = Path.of(arguments.length > 0 ? arguments[0] : "training-logs");
        Spirals data = new Spirals(BATCH, new SplittableRandom(1));
        LoadProfile load = new LoadProfile();
        try (Mlp net = new Mlp(BATCH, List.of(2, 64, 64, Spirals.ARMS), load);
                MemoryProfiler memory = new MemoryProfiler();
                TrainingMonitor monitor = TrainingMonitor.builder()
                        .sink(Sink.jsonLines(logs.resolve("events.jsonl")))
                        .sink(Sink.tensorBoard(logs))
                        .sink(Sink.chromeTrace(logs.resolve("trace.json")))
                        .sink(Sink.flightRecorder())
                        .liveLine()
                        .build()) {
            for (int epoch = 1; epoch <= EPOCHS; epoch++) {
                trainOneEpoch(net, data, monitor);
                monitor.endEpoch(epoch);
                // With a full collection each epoch, the leak verdict rests on what is really live.
                memory.snapshotAfterGc("epoch " + epoch);
            }
            System.out.println(monitor.snapshot());
            System.out.println(memory.summary());
            System.out.println("resources: " + monitor.resources());
            System.out.println("set-up: " + new EngineProfile(net.compute(), load.snapshot(), null, false).load());
            System.out.println("with inputs rounded to fp16: " + costOfRounding(net, data));
            System.out.print(new Microbenchmark()
                    .warmUpFor(Duration.ofMillis(100))
                    .addLong("making a batch", () -> data.next().labels()[0])
                    .run());
        }
    }

    private static void trainOneEpoch(Mlp net, Spirals data, TrainingMonitor monitor) {
        // Sections are looked up once and kept.
        Section loading = monitor.section("data");
        Section forward = monitor.section("forward");
        Section backward = monitor.section("backward");
        Section optimizer = monitor.section("optimizer");
        for (int step = 0; step < STEPS_PER_EPOCH; step++) {
            try (Span _ = monitor.step(BATCH)) {
                Spirals.Batch batch = loading.time(data::next);
                monitor.record("loss", forward.time(() -> net.forward(batch.points(), batch.labels())));
                backward.time(net::backward);
                optimizer.time(net::update);
            }
        }
    }

    /** An accuracy meter compares any two outputs; given the labels, it also scores each side. */
    private static AccuracySnapshot costOfRounding(Mlp net, Spirals data) {
        Spirals.Batch batch = data.next();
        float[] rounded = batch.points().clone();
        for (int i = 0; i < rounded.length; i++) {
            rounded[i] = Float.float16ToFloat(Float.floatToFloat16(rounded[i]));
        }
        float[][] reference = net.logits(batch.points());
        float[][] candidate = net.logits(rounded);
        AccuracyMeter meter = new AccuracyMeter();
        for (int row = 0; row < BATCH; row++) {
            meter.addLogits(reference[row], candidate[row], batch.labels()[row]);
        }
        return meter.snapshot();
    }
}
