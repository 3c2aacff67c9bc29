package dev.tensorgauge.benchmarks;

import dev.tensorgauge.internal.Units;
import dev.tensorgauge.profile.LatencyProfiler;
import dev.tensorgauge.profile.Section;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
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
