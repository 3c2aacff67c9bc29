package dev.tensorgauge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tensorgauge.internal.Units;
import dev.tensorgauge.model.Model;
import dev.tensorgauge.model.ModelFactory;
import dev.tensorgauge.model.ModelRecipe;
import dev.tensorgauge.report.ComparisonReport;
import dev.tensorgauge.report.Verdict;
import dev.tensorgauge.run.Contender;
import dev.tensorgauge.run.ForkOptions;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Where the two sides of a live gate run. The models spend CPU time, not wall time, so other load doesn't matter. */
@EnabledOnOs(OS.LINUX)
public class LiveGateTest {
    /** Spins on the calling thread, with help as its argument says, and notes on which processors it may run. */
    public static final class Spinning implements ModelFactory {
        @Override
        public Model create(List<String> arguments) {
            // A pair's JVMs end before the next pair's begin, so these names put each pair's notes together.
            Path note = Path.of(arguments.get(1))
                    .resolve(Units.format(
                            "%015d-%d",
                            System.currentTimeMillis(), ProcessHandle.current().pid()));
            AtomicInteger calls = new AtomicInteger();
            ThreadPoolExecutor pool = (ThreadPoolExecutor) Executors.newFixedThreadPool(1);
            pool.prestartAllCoreThreads();
            return Model.of("m", shape -> 1, input -> {
                // Each of the two warm-up calls fills a window.
                long nanos = calls.incrementAndGet() <= 2 ? 300_000_000 : 2_000_000;
                switch (arguments.get(0)) {
                    case "starting a thread" -> new Thread(() -> spin(nanos / 100)).start();
                    case "using a pool" -> pool.submit(() -> spin(nanos / 3)).get();
                    case "slower" -> spin(calls.get() <= 2 ? 0 : 9 * nanos);
                    default -> {}
                }
                spin(nanos);
                return Files.writeString(note, allowedProcessors());
            });
        }

        private static void spin(long nanos) {
            ThreadMXBean threads = ManagementFactory.getThreadMXBean();
            long until = threads.getCurrentThreadCpuTime() + nanos;
            while (threads.getCurrentThreadCpuTime() < until) {
                Thread.onSpinWait();
            }
        }
    }

    private static String allowedProcessors() throws IOException {
        return Files.readAllLines(Path.of("/proc/thread-self/status")).stream()
                .filter(line -> line.startsWith("Cpus_allowed_list"))
                .findFirst()
                .orElseThrow()
                .replaceFirst(".*\\s", "");
    }

    @TempDir
    Path folder;

    private ComparisonReport gate(String baseline, String candidate) {
        // With no compiler at work, a JVM's other threads are idle from the start.
        Function<String, Contender> side = way -> Contender.of(
                new ModelRecipe(Spinning.class.getName(), List.of(way, folder.toString())),
                ForkOptions.inherited().plusFlags("-Xint"));
        return Comparison.of(side.apply(baseline), side.apply(candidate))
                .pairs(5)
                .warmup(2)
                .timePerPair(Duration.ofMillis(1))
                .run();
    }

    private List<String> whereTheyRan() throws IOException {
        List<String> notes = new ArrayList<>();
        try (Stream<Path> files = Files.list(folder)) {
            for (Path file : files.sorted().toList()) {
                notes.add(Files.readString(file));
            }
        }
        return notes;
    }

    @Test
    void sidesThatWorkAloneShareAProcessorAndTenTimesTheWorkIsSlower() throws IOException {
        assumeTrue(Stream.of(System.getenv("PATH").split(":"))
                .anyMatch(bin -> Files.isExecutable(Path.of(bin, "taskset"))));
        ComparisonReport report = gate("alone", "slower");
        assertThat(report.method()).endsWith("5 of them kept to one processor");
        assertThat(report.verdict()).as(report.toString()).isEqualTo(Verdict.SLOWER);
        List<String> processors = whereTheyRan();
        assertThat(processors).hasSize(10).allMatch(list -> list.matches("\\d+"));
        for (int first = 0; first < 10; first += 2) {
            assertThat(processors.get(first)).isEqualTo(processors.get(first + 1));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"starting a thread", "using a pool"})
    @Tag("slow")
    void aSideWithHelpLeavesBothFree(String way) throws IOException {
        assertThat(gate("alone", way).method()).isEqualTo("5 fresh pairs taking turns in live JVMs");
        assertThat(whereTheyRan()).hasSize(10).containsOnly(allowedProcessors());
    }
}
