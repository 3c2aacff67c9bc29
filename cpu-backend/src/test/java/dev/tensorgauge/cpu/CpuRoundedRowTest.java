package dev.tensorgauge.cpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;
import static org.assertj.core.api.Assertions.within;

import dev.tensorgauge.engine.backend.Backend;
import dev.tensorgauge.engine.backend.EncodedMatrix;
import dev.tensorgauge.engine.backend.Encoding;
import dev.tensorgauge.engine.backend.Plan;
import dev.tensorgauge.engine.graph.Activation;
import dev.tensorgauge.engine.graph.GraphBuilder;
import dev.tensorgauge.engine.graph.Op;
import dev.tensorgauge.engine.graph.Stage;
import dev.tensorgauge.engine.graph.Tensor;
import dev.tensorgauge.engine.graph.Weight;
import dev.tensorgauge.engine.weights.Quantizer;
import dev.tensorgauge.model.Role;
import dev.tensorgauge.profile.LoadProfile;
import java.lang.foreign.Arena;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CpuRoundedRowTest {
    private final Random random = new Random(1);
    private final RowKernel java = KernelChoice.current().kernels();
    private final RowKernel chosen = RowKernelChoice.current().kernel();

    private float[] gaussian(int count, float size) {
        float[] values = new float[count];
        for (int i = 0; i < count; i++) {
            values[i] = (float) random.nextGaussian() * size;
        }
        return values;
    }

    private static Weight weight(int outputs, int depth) {
        return new Weight("w", Weight.Kind.MATRIX, Role.OTHER, outputs, depth);
    }

    private EncodedMatrix matrix(int outputs, int depth) {
        return Quantizer.encode(
                weight(outputs, depth),
                Encoding.INT4,
                (_, row) -> System.arraycopy(gaussian(depth, 1), 0, row, 0, depth),
                Arena.ofAuto());
    }

    private static float[] layer(EncodedMatrix matrix, float[] x) {
        Weight weight = weight(matrix.rows(), matrix.columns());
        int rows = x.length / matrix.columns();
        try (Backend backend = new CpuProvider().open(3)) {
            backend.holdForRoundedInputs(weight, matrix, LoadProfile.off());
            GraphBuilder graph = new GraphBuilder();
            Tensor input = graph.input(rows, matrix.columns());
            Tensor output = graph.output(graph.append(new Op.Linear(input, weight, null, Activation.NONE, null)));
            Stage stage = graph.endStage("layer");
            Plan plan = backend.compile(graph.build());
            plan.write(input, x);
            plan.run(stage);
            float[] y = new float[rows * matrix.rows()];
            plan.read(output, y);
            return y;
        }
    }

    /** As docs/quantization.md words it. */
    private static double rounded(float[] row, int at) {
        int first = at / 32 * 32;
        double greatest = IntStream.range(first, Math.min(first + 32, row.length))
                .mapToDouble(i -> Math.abs(row[i]))
                .max()
                .orElseThrow();
        double step = Math.pow(2, Math.floor(Math.log(greatest) / Math.log(2)) - 13);
        return Math.rint(row[at] / step) * step;
    }

    @ParameterizedTest
    @CsvSource({"1, 1, 1", "1, 130, 257", "3, 65, 33", "2, 3, 2056"})
    void aLoneRowIsRoundedAndThenMultiplied(int rows, int outputs, int depth) {
        EncodedMatrix matrix = matrix(outputs, depth);
        float[] x = gaussian(rows * depth, 3);
        float[] y = layer(matrix, x);
        float[] weights = new float[depth];
        for (int at = 0; at < y.length; at++) {
            float[] row = Arrays.copyOfRange(x, at / outputs * depth, (at / outputs + 1) * depth);
            matrix.reader().values(at % outputs, weights, 0);
            double[] products = IntStream.range(0, depth)
                    .mapToDouble(i -> rounded(row, i) * weights[i])
                    .toArray();
            double magnitudes = Arrays.stream(products).map(Math::abs).sum();
            assertThat((double) y[at]).isCloseTo(Arrays.stream(products).sum(), within(2e-7 * magnitudes));
        }
    }

    @ParameterizedTest
    @ValueSource(floats = {Float.NaN, Float.POSITIVE_INFINITY, Float.NEGATIVE_INFINITY})
    void roundingHidesNoValueThatIsNotFinite(float bad) {
        float[] x = gaussian(64, 1);
        x[40] = bad;
        assertThat(layer(matrix(1, 64), x)[0]).isNaN();
    }

    @ParameterizedTest
    @ValueSource(floats = {0, 1e-38f, 1e-20f, 1, 1e20f})
    void theChosenKernelGivesJavasBits(float size) {
        PackedMatrix packed = new PackedMatrix(weight(128, 160), matrix(128, 160), true);
        assertSameBits(gaussian(160, size), packed.words, packed.at(1, 0));
    }

    @Test
    void theLargestSumsAreExactToo() {
        int[] words = new int[PanelLayout.blockWords(Encoding.INT4)];
        Arrays.fill(words, -1);
        Arrays.fill(words, 0, PanelLayout.HALF_ROW, 0x3f803f80);
        float[] x = new float[32];
        Arrays.fill(x, Math.nextDown(2f));
        // Each value rounds up to 2, each code is 7, and each scale is 1.
        assertThat(assertSameBits(x, words, 0)).containsOnly(32 * 2 * 7);
    }

    private float[] assertSameBits(float[] row, int[] words, int at) {
        int depth = row.length;
        float[] x = Arrays.copyOf(row, depth + 2 * depth / 32);
        RoundedRow.round(x, depth);
        for (int i = 0; i < depth; i++) {
            x[depth + i / 32] += x[i];
        }
        float[] expected = new float[64];
        float[] sums = new float[64];
        RecordingKernels.rowsIfAsked(java).multiplyRounded(x, depth, words, at, expected);
        chosen.multiplyRounded(x, depth, words, at, sums);
        assertThat(sums).containsExactly(expected);
        return sums;
    }

    @Test
    void aRowThatIsTooShortIsRefused() {
        // Only the native kernel reads the steps.
        float[] x = new float[chosen instanceof NativeRowKernel ? 33 : 31];
        int[] words = new int[PanelLayout.blockWords(Encoding.INT4)];
        assertThatIndexOutOfBoundsException().isThrownBy(() -> chosen.multiplyRounded(x, 32, words, 0, new float[64]));
    }
}
