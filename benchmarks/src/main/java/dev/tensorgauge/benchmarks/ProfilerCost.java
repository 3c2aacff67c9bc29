package dev.tensorgauge.benchmarks;

import dev.tensorgauge.internal.Units;
import dev.tensorgauge.monitor.TrainingMonitor;
import dev.tensorgauge.profile.LatencyProfiler;
import dev.tensorgauge.profile.Section;
import dev.tensorgauge.profile.Span;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** What a timed section costs, in JMH, and whether memory stays flat. */
@State(Scope.Benchmark)
public class ProfilerCost {
    private static final List<String> CASES = List.of("twoClockReads", "section", "micrometerTimer", "disabledSection");

    private final Section section = new LatencyProfiler().section("kept");
    private final Section disabled = LatencyProfiler.disabled().section("kept");
    private final Timer timer = new SimpleMeterRegistry().timer("kept");

    private final TrainingMonitor monitor = TrainingMonitor.builder().build();
    private final Section forward = monitor.section("forward");
    private final Section backward = monitor.section("backward");
    private final Section optimizer = monitor.section("optimizer");
    private double loss = 1;

    @Benchmark
    public void trainingStep() {
        try (Span _ = monitor.step(32)) {
            forward.time().close();
            backward.time().close();
            optimizer.time().close();
            loss *= 0.9999999;
            monitor.record("loss", loss);
        }
    }

    static void ofTheMonitor() throws Exception {
        Rounds rounds = Rounds.of(Stream.of("trainingStep", "twoClockReads")
                .<Rounds.Side>map(method -> () -> Jmh.run(Jmh.brief(ProfilerCost.class, method, Mode.AverageTime)
                                .warmupIterations(15))
                        .getPrimaryResult()
                        .getScore())
                .toArray(Rounds.Side[]::new));
        System.out.println(Units.format(
                "a step with three sections and a metric %.0f ns; two readings of the clock %.1f ns",
                rounds.median(0), rounds.median(1)));
        ProfilerCost loop = new ProfilerCost();
        for (int millions = 1; millions <= 10; millions++) {
            IntStream.range(0, 1_000_000).forEach(_ -> loop.trainingStep());
            if (millions == 1 || millions % 5 == 0) {
                printLive(loop.forward, "steps");
            }
        }
    }

    @Benchmark
    public long twoClockReads() {
        long start = System.nanoTime();
        return System.nanoTime() - start;
    }

    @Benchmark
    public void section() {
        section.time().close();
    }

    @Benchmark
    public void micrometerTimer() {
        timer.record(() -> {});
    }

    @Benchmark
    public void disabledSection() {
        disabled.time().close();
    }

    static void run() throws Exception {
        for (int threads = 1; threads <= 2; threads++) {
            int count = threads;
            Rounds rounds = Rounds.of(CASES.stream()
                    .<Rounds.Side>map(method -> () -> Jmh.run(Jmh.brief(ProfilerCost.class, method, Mode.AverageTime)
                                    .threads(count))
                            .getPrimaryResult()
                            .getScore())
                    .toArray(Rounds.Side[]::new));
            double allocated = Objects.requireNonNull(Jmh.run(Jmh.brief(ProfilerCost.class, "section", Mode.AverageTime)
                                    .threads(count)
                                    .addProfiler("gc"))
                            .getSecondaryResults()
                            .get("gc.alloc.rate.norm"))
                    .getScore();
            System.out.println("threads " + threads + ": "
                    + IntStream.range(0, CASES.size())
                            .mapToObj(i -> Units.format("%s %.1f ns", CASES.get(i), rounds.median(i)))
                            .collect(Collectors.joining(", "))
                    + Units.format("; the section allocates %.3f bytes, and is ", allocated) + rounds.speed(1, 2)
                    + " times as fast as the timer");
        }
        staysFlat();
    }

    private static void staysFlat() {
        Section kept = new LatencyProfiler().section("kept");
        for (int millions = 0; millions <= 100; millions++) {
            IntStream.range(0, 1_000_000).forEach(_ -> kept.time().close());
            if (millions % 50 == 0) {
                printLive(kept, "sections");
            }
        }
        Section shared = new LatencyProfiler().section("shared");
        for (int batch = 1; batch <= 100; batch++) {
            try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
                IntStream.range(0, 10_000)
                        .forEach(_ -> threads.execute(() -> shared.time().close()));
            }
            if (batch == 1 || batch == 100) {
                printLive(shared, "virtual threads");
            }
        }
    }

    private static void printLive(Section section, String what) {
        ManagementFactory.getMemoryMXBean().gc();
        long live = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
        System.out.println("live heap " + live / 1024 + " KB after "
                + section.stats().orElseThrow().count() + " " + what);
    }
}
