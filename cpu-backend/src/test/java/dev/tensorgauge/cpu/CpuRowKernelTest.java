package dev.tensorgauge.cpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;

import dev.tensorgauge.engine.backend.Encoding;
import dev.tensorgauge.engine.graph.Weight;
import dev.tensorgauge.engine.weights.Quantizer;
import dev.tensorgauge.model.Role;
import java.lang.foreign.Arena;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class CpuRowKernelTest {
    private final Random random = new Random(1);
    private final RowKernel java = KernelChoice.current().kernels();
    private final RowKernel chosen = RowKernelChoice.current().kernel();

    private float[] filled(float[] values) {
        for (int i = 0; i < values.length; i++) {
            values[i] = (float) random.nextGaussian() * (i % 7 == 6 ? 4e-5f : 1);
        }
        return values;
    }

    @ParameterizedTest
    @EnumSource(names = "FP32", mode = EnumSource.Mode.EXCLUDE)
    void theChosenKernelGivesJavasBits(Encoding encoding) {
        Weight weight = new Weight("w", Weight.Kind.MATRIX, Role.OTHER, 128, 160);
        PackedMatrix matrix = new PackedMatrix(
                weight, Quantizer.encode(weight, encoding, (_, row) -> filled(row), Arena.ofAuto()), false);
        float[] x = filled(new float[165]);
        float[] expected = filled(new float[64]);
        float[] sums = expected.clone();
        RecordingKernels.rowsIfAsked(java).multiplyEncoded(x, 160, encoding, matrix.words, matrix.at(1, 0), expected);
        chosen.multiplyEncoded(x, 160, encoding, matrix.words, matrix.at(1, 0), sums);
        assertThat(sums).containsExactly(expected);
    }

    @ParameterizedTest
    @EnumSource(names = "FP32", mode = EnumSource.Mode.EXCLUDE)
    void whatLiesOutsideAnArrayIsRefused(Encoding encoding) {
        int[] words = new int[PanelLayout.blockWords(encoding)];
        assertThatIndexOutOfBoundsException()
                .isThrownBy(() -> chosen.multiplyEncoded(new float[31], 32, encoding, words, 0, new float[64]));
        assertThatIndexOutOfBoundsException()
                .isThrownBy(() -> chosen.multiplyEncoded(new float[33], 32, encoding, words, 1, new float[64]));
        assertThatIndexOutOfBoundsException()
                .isThrownBy(() -> chosen.multiplyEncoded(new float[33], 32, encoding, words, 0, new float[63]));
    }

    @Test
    void onlyAKernelThatGivesOtherBitsFailsTheSelfTest() {
        assertThat(String.valueOf(RowKernelChoice.current().whyJava())).doesNotContain("self-test");
        RowKernel missesABlock =
                (x, depth, encoding, words, at, sums) -> java.multiplyEncoded(x, depth - 32, encoding, words, at, sums);
        RowKernelChoice choice = RowKernelChoice.ifSound(missesABlock, "test", java);
        assertThat(choice.kernel()).isSameAs(java);
        assertThat(choice.whyJava()).contains("failed its self-test");
    }
}
