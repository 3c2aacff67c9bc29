package dev.tensorgauge.cpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.management.UnixOperatingSystemMXBean;
import dev.tensorgauge.engine.Pretrained;
import dev.tensorgauge.engine.Session;
import dev.tensorgauge.engine.kit.Tiny;
import dev.tensorgauge.model.Precision;
import dev.tensorgauge.model.Variant;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class LifeCycleTest {
    private static final Variant TWO_THREADS = new Variant("cpu", Precision.INT8, 2);

    private record Held(long heapBytes, long threads, long files, long mappings, long backendBytes) {
        static Held now() throws IOException {
            ManagementFactory.getMemoryMXBean().gc();
            return new Held(
                    ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed(),
                    Thread.getAllStackTraces().keySet().stream()
                            .filter(thread -> thread.getName().startsWith("tensorgauge"))
                            .count(),
                    ((UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean())
                            .getOpenFileDescriptorCount(),
                    Files.readAllLines(Path.of("/proc/self/maps")).stream()
                            .filter(line -> line.contains(".safetensors"))
                            .count(),
                    CpuProbe.HELD_BYTES.get());
        }
    }

    private static void cycle(int times) {
        for (int i = 0; i < times; i++) {
            try (Session session = Pretrained.of(Tiny.folder("gpt2")).open(TWO_THREADS)) {
                session.generate(2, new int[] {1, 2, 3});
            }
        }
    }

    @Test
    @Timeout(240)
    @Tag("slow")
    void aThousandCyclesLeaveNothingBehind() throws Exception {
        assumeTrue(Files.exists(Path.of("/proc/self/maps")));
        cycle(50);
        Held before = Held.now();
        cycle(1000);
        Held after = Held.now();
        // Helper threads are told to end, and not waited for.
        while (after.threads() > before.threads()) {
            after = Held.now();
        }
        // The JIT's threads open the container's files for a moment now and then.
        assertThat(after.files()).isLessThanOrEqualTo(before.files() + 2);
        assertThat(after.mappings()).isZero();
        assertThat(after.backendBytes()).isEqualTo(before.backendBytes());
        assertThat(after.heapBytes() - before.heapBytes())
                .as("1 KB a cycle would show")
                .isLessThan(1 << 20);
    }
}
