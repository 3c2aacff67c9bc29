package dev.tensorgauge.cpu;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tensorgauge.engine.Pretrained;
import dev.tensorgauge.engine.Session;
import dev.tensorgauge.engine.kit.Tiny;
import dev.tensorgauge.model.Precision;
import dev.tensorgauge.model.Variant;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class IntegerKernelChoiceTest {
    static final class Program {
        public static void main(String[] arguments) {
            Variant variant = new Variant("cpu", Precision.of(arguments[1]), 1);
            try (Session session = Pretrained.of(arguments[0]).open(variant)) {
                System.out.println(session.compute().orElseThrow() + " " + session.warnings());
                System.out.println(Arrays.toString(session.infer(new int[] {5, 6, 7, 8, 9})[0]));
            }
        }
    }

    private static String printedBy(String precision, String... flags) throws IOException {
        List<String> command = new ArrayList<>(List.of(flags));
        command.addFirst(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(List.of(
                "-cp",
                System.getProperty("java.class.path"),
                Program.class.getName(),
                Tiny.folder("bert").toString(),
                precision));
        Process java = new ProcessBuilder(command).redirectErrorStream(true).start();
        return new String(java.getInputStream().readAllBytes(), UTF_8);
    }

    @Test
    @EnabledOnOs(value = OS.LINUX, architectures = "amd64")
    void eachObstacleIsNamedWithItsCureAndTheOutputsStayTheSame(@TempDir Path folder) throws IOException {
        assumeTrue(Files.readString(Path.of("/proc/cpuinfo")).contains(" avx2 "));
        String allowed = printedBy("w8a8", "--enable-native-access=ALL-UNNAMED");
        assertThat(allowed).contains("w8a8-avx").doesNotContain("Java kernels", "WARNING");
        String outputs = allowed.lines().toList().getLast();
        assertThat(outputs).matches("\\[-?\\d.*");
        assertThat(printedBy("w8a8", "--illegal-native-access=deny"))
                .contains("w8a8-java", "add --enable-native-access=ALL-UNNAMED", outputs);
        assertThat(printedBy("w8a8", "-Djava.io.tmpdir=" + folder.resolve("missing")))
                .contains("w8a8-java", "set -Djava.io.tmpdir to a writable folder", outputs);
    }

    @Test
    void otherPrecisionsMakeTheJvmWarnOfNothing() throws IOException {
        assertThat(printedBy("int8", "--add-modules=jdk.incubator.vector", "-XX:MaxVectorSize=32"))
                .containsPattern("cpu \\S+ \\[")
                .doesNotContain("restricted");
    }

    @Test
    void weightsThatCannotBeAlignedAreAFallback() throws IOException {
        assumeTrue(KernelChoice.current().vectorBits() > 0);
        assertThat(printedBy("fp32", "--add-modules=jdk.incubator.vector"))
                .contains("can't be aligned", "add --enable-native-access");
        assertThat(printedBy("fp32", "--add-modules=jdk.incubator.vector", "--enable-native-access=ALL-UNNAMED"))
                .contains("cpu vector")
                .doesNotContain("aligned");
    }

    @Test
    void anotherPlatformGetsJava() {
        IntegerKernelChoice choice = IntegerKernelChoice.choose(NativeLibrary.load("Mac OS X aarch64"));
        assertThat(choice.kernels()).isInstanceOf(JavaIntegerKernels.class);
        assertThat(choice.fallback()).contains("this is Mac OS X aarch64; use int8 here");
    }

    @Test
    void kernelsThatMissARowFailTheSelfTest() {
        IntegerKernels sound = new JavaIntegerKernels();
        IntegerKernels faulty = new IntegerKernels() {
            @Override
            public void quantize(float[] x, int xAt, int blocks, int[] inputs, int inputsAt) {
                sound.quantize(x, xAt, blocks, inputs, inputsAt);
            }

            @Override
            public void multiply(
                    int[] inputs,
                    int inputsAt,
                    int rows,
                    int blocks,
                    int[] words,
                    int wordsAt,
                    float[] bias,
                    int biasAt,
                    Destination to,
                    int toAt) {
                sound.multiply(inputs, inputsAt, rows - 1, blocks, words, wordsAt, bias, biasAt, to, toAt);
            }
        };
        assertThat(IntegerKernelChoice.ifSound(sound, "test").fallback()).isNull();
        assertThat(IntegerKernelChoice.ifSound(faulty, "test").fallback()).contains("failed their self-test");
    }
}
