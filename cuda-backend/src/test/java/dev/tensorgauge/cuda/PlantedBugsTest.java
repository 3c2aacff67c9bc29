package dev.tensorgauge.cuda;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The checks can fail: each of these bugs, put into the real kernel source, is caught. */
@Tag(TestDouble.TAG)
class PlantedBugsTest {
    /** Keeps the inner tests from resetting the double, which would put the right kernels back. */
    static boolean planting;

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '~', textBlock = """
            an overrun by one ~ common.cuh ~ if (i + j < length) array[i + j] ~ if (i + j <= length) array[i + j] ~ activations ~ out of bounds
            a misaligned wide load ~ common.cuh ~ (array + i) & 15 ~ (array + i) & 3 ~ rowOps ~ misaligned
            a missing barrier ~ attention.cuh ~ __syncthreads();  // The tile may ~ // ~ attentionPadded ~ Attention
            a missing warp barrier ~ attention.cuh ~ __syncwarp(); ~ ; ~ attentionThrough ~ Attention
            a shuffle by some lanes ~ weights.cuh ~ if (row < count) { ~ if (row < count && threadIdx.x % WARP < 31) { ~ linear ~ only some lanes
            unsigned int4 codes ~ weights.cuh ~ int(word << (28 - 4 * i)) >> 28 ~ word << (28 - 4 * i) >> 28 ~ gather ~ Gather
            """)
    void theConformanceKitFails(
            String bug, String file, String right, String wrong, String tests, String symptom, @TempDir Path folder)
            throws Exception {
        Path source = Files.createDirectory(folder.resolve("source"));
        try (Stream<Path> files = Files.list(Tools.MODULE.resolve("src/main/cuda"))) {
            for (Path each : files.toList()) {
                Files.copy(each, source.resolve(each.getFileName()));
            }
        }
        String text = Files.readString(source.resolve(file));
        assertThat(text).contains(right);
        Files.writeString(source.resolve(file), text.replace(right, wrong));
        Path kernels = folder.resolve("planted.so");
        assertThat(Tools.complaint(
                        "make",
                        "-C",
                        Tools.MODULE.resolve("src/test/native").toString(),
                        "KIT=" + System.getProperty("cuda.kit"),
                        "OUT=" + TestDouble.folder(),
                        "SOURCE=" + source,
                        "KERNELS=" + kernels))
                .isEmpty();

        TestDouble.reset();
        TestDouble.useKernels(kernels);
        planting = true;
        try {
            String failures = Checks.run(CudaConformanceTest.class, tests).getFailures().stream()
                    .map(failure -> failure.getException().toString())
                    .collect(joining("\n"));
            assertThat(failures).as(bug).isNotEmpty();
            assertThat(failures + TestDouble.violations()).contains(symptom);
        } finally {
            planting = false;
            TestDouble.reset();
        }
    }
}
