package dev.tensorgauge.monitor;

import dev.tensorgauge.FakeClock;
import dev.tensorgauge.profile.Span;
import dev.tensorgauge.report.Memory;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalLong;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.IntToDoubleFunction;

/** A seeded training loop on a fake clock. It is healthy, but for what a test changes. */
final class SimulatedLoop implements Vitals {
    static final double MB = 0x1p20;

    final FakeClock clock = new FakeClock();
    final Random random;
    final int steps;
    final int stepsInAnEpoch;
    final double stepMillis;
    final List<Finding> heard = new CopyOnWriteArrayList<>();
    final boolean hasSections;

    IntToDoubleFunction loadingMillis = step -> 0;
    IntToDoubleFunction forwardMillis = step -> 0;
    IntToDoubleFunction gcMillis = step -> 0;
    IntToDoubleFunction loss;
    IntToDoubleFunction validationLoss;
    IntToDoubleFunction heapLeak = step -> 0;
    IntToDoubleFunction nativeLeak = step -> 0;
    double utilization = 0.85;

    private final double cacheBytes;
    private final double cacheSeconds;
    private final double garbagePerStep;
    private final long began = clock.nanoTime();
    private double gcSoFar;
    private int step;
    private int collectedAt;

    SimulatedLoop(long seed) {
        random = new Random(new SplittableRandom(seed).nextLong());
        steps = 1000 + random.nextInt(2000);
        stepsInAnEpoch = steps / random.nextInt(12, 40);
        stepMillis = random.nextDouble(20, 120);
        hasSections = random.nextBoolean();
        double floor = random.nextDouble(0.02, 1);
        double pace = steps / random.nextDouble(3, 15);
        // The rate's warm-up holds the loss back at first, and each restart of a cyclic rate lifts it a little.
        double restarts = random.nextBoolean() ? 0.2 : 0;
        loss = at -> (floor + 3 * Math.exp(-Math.max(0, at - 50) / pace)) * (1 + restarts * (1 - at % 400 / 400.0));
        validationLoss = at -> 1.1 * floor + 3 * Math.exp(-at / pace);
        cacheBytes = random.nextDouble(0, 800) * MB;
        cacheSeconds = random.nextDouble(1, 8);
        garbagePerStep = random.nextBoolean() ? 0.1 * MB : 0;
    }

    TrainingSnapshot run() {
        double timeNoise = random.nextDouble(0.02, 0.25);
        double lossNoise = random.nextDouble(0.02, 0.5);
        double validationNoise = random.nextDouble(0.005, 0.04);
        double gapShare = random.nextDouble(0, 0.1);
        boolean tellsEpochs = random.nextBoolean();
        TrainingMonitor monitor = TrainingMonitor.builder()
                .clock(clock)
                .vitals(this)
                .sink(Sink.findings(heard::add))
                .build();
        for (step = 1; step <= steps; step++) {
            double millis = stepMillis
                    * noise(timeNoise)
                    * (1 + 20 * Math.exp(-step / 2.0))
                    * (random.nextInt(300) == 0 ? 3 : 1);
            clock.advanceMillis(gapShare * millis + loadingMillis.applyAsDouble(step));
            try (Span ignored = monitor.step(32)) {
                work(monitor, "forward", 0.4 * millis + forwardMillis.applyAsDouble(step));
                gcSoFar += gcMillis.applyAsDouble(step);
                work(monitor, "backward", 0.6 * millis + gcMillis.applyAsDouble(step));
                monitor.record("loss", loss.applyAsDouble(step) * noise(lossNoise));
                monitor.record("learning_rate", 1e-3 * Math.min(1, step / 200.0));
            }
            if (step % stepsInAnEpoch == 0) {
                clock.advanceMillis(0.3 * stepsInAnEpoch * stepMillis);
                monitor.record("val_loss", validationLoss.applyAsDouble(step) * noise(validationNoise));
                if (tellsEpochs) {
                    monitor.endEpoch(step / stepsInAnEpoch);
                }
            }
        }
        monitor.close();
        return monitor.snapshot();
    }

    private void work(TrainingMonitor monitor, String section, double millis) {
        try (Span ignored = hasSections ? monitor.section(section).time() : Span.NONE) {
            clock.advanceMillis(millis);
        }
    }

    private double noise(double deviation) {
        return Math.exp(deviation * random.nextGaussian());
    }

    private double seconds() {
        return (clock.nanoTime() - began) / 1e9;
    }

    private long liveHeap() {
        return Math.round(100 * MB + cacheBytes * Math.min(1, seconds() / cacheSeconds) + heapLeak.applyAsDouble(step));
    }

    @Override
    public long gcPauseMillis() {
        return (long) gcSoFar;
    }

    /** The JIT has a processor to itself for the first 15 s. */
    @Override
    public long compileMillis() {
        return Math.round(1000 * Math.min(15, seconds()));
    }

    @Override
    public Optional<Use> use(Memory memory) {
        double bytes = random.nextDouble(10 * MB)
                + (memory == Memory.HEAP
                        ? liveHeap() + garbagePerStep * (step - collectedAt)
                        : 200 * MB + compileMillis() * 0.005 * MB + nativeLeak.applyAsDouble(step));
        return memory == Memory.DEVICE
                ? Optional.empty()
                : Optional.of(new Use((long) bytes, (long) (8192 * MB - bytes)));
    }

    @Override
    public OptionalLong collect() {
        collectedAt = step;
        return OptionalLong.of(liveHeap());
    }

    @Override
    public OptionalDouble deviceUtilization() {
        return OptionalDouble.of(utilization + random.nextDouble(-0.1, 0.1));
    }
}
