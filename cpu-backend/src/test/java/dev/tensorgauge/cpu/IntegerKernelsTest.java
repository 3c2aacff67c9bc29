package dev.tensorgauge.cpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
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
import dev.tensorgauge.engine.weights.Rounding;
import dev.tensorgauge.model.Role;
import dev.tensorgauge.profile.LoadProfile;
import java.lang.foreign.Arena;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class IntegerKernelsTest {
    private final Random random = new Random(1);

    /** Java's, and every native kind that this processor runs. tools/check-emulated.sh sees to the others. */
    static Stream<IntegerKernels> kernels() {
        Stream<IntegerKernels> natives = NativeLibrary.CURRENT instanceof NativeLibrary.Loaded library
                ? library.instructionSets().stream().map(name -> new NativeIntegerKernels(library, name))
                : Stream.empty();
        return Stream.concat(Stream.of(RecordingKernels.ifAsked(new JavaIntegerKernels())), natives);
    }

    @Test
    @EnabledIfSystemProperty(named = "expected.integers", matches = ".+")
    void theKernelsAreThoseThatThisProcessorShouldGet() {
        assertThat(IntegerKernelChoice.current().compute()).isEqualTo(System.getProperty("expected.integers"));
    }

    private static Weight weight(int outputs, int depth) {
        return new Weight("w", Weight.Kind.MATRIX, Role.OTHER, outputs, depth);
    }

    /** Mostly small, with outliers, so that each of the two bounds decides some blocks. */
    private void fill(float[] values) {
        for (int i = 0; i < values.length; i++) {
            values[i] = (float) random.nextGaussian() * (random.nextInt(50) == 0 ? 20 : 1);
        }
    }

    private EncodedMatrix encoded(Weight weight, Rounding rounding) {
        return Quantizer.encode(weight, Encoding.INT8, rounding, (_, row) -> fill(row), Arena.ofAuto());
    }

    private static float[] product(IntegerKernels kernels, float[] x, IntegerMatrix matrix) {
        int rows = x.length / matrix.depth;
        int[] inputs = new int[3 + rows * matrix.blocks * IntegerKernels.INPUT_WORDS];
        float[] sums = new float[rows * Kernels.PANEL];
        kernels.quantize(x, 0, rows * matrix.blocks, inputs, 3);
        kernels.multiply(
                inputs,
                3,
                rows,
                matrix.blocks,
                matrix.words,
                matrix.panelAt(0),
                new float[64],
                0,
                new Destination(sums, 64, null),
                0);
        return sums;
    }

    /** A row of inputs as docs/quantization.md says that it is rounded, in doubles. */
    private static double[] rounded(float[] x, int at, int depth) {
        double[] values = new double[depth];
        for (int first = 0; first < depth; first += 32) {
            int end = Math.min(depth, first + 32);
            double[] squares = new double[2];
            double step = 0;
            for (int i = first; i < end; i++) {
                squares[i % 4 / 2] += (double) x[at + i] * x[at + i];
                step = Math.max(step, Math.max(Math.abs(x[at + i]) / 127.0, Math.sqrt(squares[i % 4 / 2]) / 252));
            }
            for (int i = first; i < end; i++) {
                values[i] = Math.rint(x[at + i] / step) * step;
            }
        }
        return values;
    }

    @ParameterizedTest
    @CsvSource({"1, 1, 1", "1, 130, 257", "3, 65, 33", "4, 64, 32", "7, 17, 131", "133, 70, 45", "2, 3, 2056"})
    void aLayerIsTheProductOfItsRoundedOperands(int rows, int outputs, int depth) {
        Weight weight = weight(outputs, depth);
        EncodedMatrix matrix = encoded(weight, Rounding.BOUNDED);
        float[] x = new float[rows * depth];
        float[] residual = new float[rows * outputs];
        float[] y = new float[rows * outputs];
        fill(x);
        fill(residual);
        try (Backend backend = new CpuProvider().open(3)) {
            backend.holdForIntegers(weight, matrix, LoadProfile.off());
            GraphBuilder graph = new GraphBuilder();
            Tensor input = graph.input(rows, depth);
            Tensor added = graph.input(rows, outputs);
            Tensor output = graph.output(graph.append(new Op.Linear(input, weight, null, Activation.NONE, added)));
            Stage stage = graph.endStage("layer");
            Plan plan = backend.compile(graph.build());
            plan.write(input, x);
            plan.write(added, residual);
            plan.run(stage);
            plan.read(output, y);
        }
        float[] weights = new float[depth];
        for (int at = 0; at < y.length; at++) {
            double[] inputs = rounded(x, at / outputs * depth, depth);
            matrix.reader().values(at % outputs, weights, 0);
            double sum = residual[at];
            double magnitudes = Math.abs(sum);
            for (int i = 0; i < depth; i++) {
                sum += inputs[i] * weights[i];
                magnitudes += Math.abs(inputs[i] * weights[i]);
            }
            assertThat((double) y[at]).isCloseTo(sum, within(1e-6 * magnitudes));
        }
    }

    @ParameterizedTest
    @MethodSource("kernels")
    void allGiveJavasBitsAtEveryMagnitudeAndCountOfRows(IntegerKernels kernels) {
        Weight weight = weight(64, 96);
        IntegerMatrix matrix = new IntegerMatrix(weight, encoded(weight, Rounding.BOUNDED));
        for (int exponent = -140; exponent <= 70; exponent += 5) {
            float[] x = new float[(1 + random.nextInt(11)) * 96];
            fill(x);
            for (int i = 0; i < x.length; i++) {
                x[i] = Math.scalb(x[i], exponent);
            }
            assertThat(product(kernels, x, matrix)).containsExactly(product(new JavaIntegerKernels(), x, matrix));
        }
    }

    /** Operands that point the same way have the largest dot product that their norms allow. */
    @ParameterizedTest
    @MethodSource("kernels")
    void theLargestProductsDoNotOverflow(IntegerKernels kernels) {
        Weight weight = weight(32, 32);
        Quantizer.Rows leadingOnes = (row, values) -> {
            Arrays.fill(values, 0);
            Arrays.fill(values, 0, row + 1, 1);
        };
        IntegerMatrix matrix = new IntegerMatrix(
                weight, Quantizer.encode(weight, Encoding.INT8, Rounding.BOUNDED, leadingOnes, Arena.ofAuto()));
        for (int ones = 1; ones <= 32; ones++) {
            for (int sign : new int[] {1, -1}) {
                float[] x = new float[32];
                Arrays.fill(x, 0, ones, sign);
                // Half a step of 1/31.5 for a weight, and of 1/63 for an input.
                assertThat(product(kernels, x, matrix)[ones - 1]).isCloseTo(sign * ones, within(0.025f * ones));
            }
        }
    }

    @ParameterizedTest
    @MethodSource("kernels")
    void zerosGiveZeroAndWhatIsNotFiniteGivesNaNInItsRowAlone(IntegerKernels kernels) {
        Weight weight = weight(64, 32);
        IntegerMatrix matrix = new IntegerMatrix(weight, encoded(weight, Rounding.BOUNDED));
        for (int column = 0; column < 32; column++) {
            float[] x = new float[3 * 32];
            x[column] = Float.NaN;
            x[64 + column] = Float.NEGATIVE_INFINITY;
            float[] sums = product(kernels, x, matrix);
            assertThat(sums[column]).isNaN();
            assertThat(sums[64 + column]).isZero();
            assertThat(sums[128 + column]).isNaN();
        }
    }

    @ParameterizedTest
    @MethodSource("kernels")
    void whatLiesOutsideAnArrayIsRefused(IntegerKernels kernels) {
        assertThatIndexOutOfBoundsException().isThrownBy(() -> kernels.quantize(new float[32], 1, 1, new int[11], 0));
        assertThatIndexOutOfBoundsException().isThrownBy(() -> kernels.quantize(new float[32], 0, 1, new int[8], 0));
        float[] row = new float[64];
        Destination fits = new Destination(row, 64, null);
        assertThatIndexOutOfBoundsException()
                .isThrownBy(() -> kernels.multiply(new int[11], -1, 1, 1, new int[544], 0, row, 0, fits, 0));
        assertThatIndexOutOfBoundsException()
                .isThrownBy(() -> kernels.multiply(new int[11], 0, 1, 1, new int[543], 0, row, 0, fits, 0));
        assertThatIndexOutOfBoundsException()
                .isThrownBy(() -> kernels.multiply(new int[11], 0, 1, 1, new int[544], 0, row, 1, fits, 0));
        for (Destination to : List.of(
                new Destination(new float[133], 70, null),
                new Destination(new float[134], 70, new float[133]),
                new Destination(new float[134], -1, null))) {
            assertThatIndexOutOfBoundsException()
                    .isThrownBy(() -> kernels.multiply(new int[22], 0, 2, 1, new int[544], 0, row, 0, to, 0));
        }
    }

    @ParameterizedTest
    @MethodSource("kernels")
    void rowsGetTheirBiasAndResidualAndNothingBetweenThemIsTouched(IntegerKernels kernels) {
        Weight weight = weight(64, 288);
        IntegerMatrix matrix = new IntegerMatrix(weight, encoded(weight, Rounding.BOUNDED));
        for (int rows = 1; rows <= 19; rows += 2) {
            float[] x = new float[rows * 288];
            float[] bias = new float[66];
            float[] residual = new float[rows * 70];
            float[] out = new float[rows * 70];
            Stream.of(x, bias, residual).forEach(this::fill);
            int[] inputs = new int[rows * matrix.blocks * IntegerKernels.INPUT_WORDS];
            kernels.quantize(x, 0, rows * matrix.blocks, inputs, 0);
            kernels.multiply(
                    inputs,
                    0,
                    rows,
                    matrix.blocks,
                    matrix.words,
                    matrix.panelAt(0),
                    bias,
                    2,
                    new Destination(out, 70, residual),
                    5);

            float[] plain = product(new JavaIntegerKernels(), x, matrix);
            for (int at = 0; at < out.length; at++) {
                int column = at % 70 - 5;
                if (column < 0 || column >= 64) {
                    assertThat(out[at]).isZero();
                } else {
                    assertThat(out[at])
                            .isCloseTo(plain[at / 70 * 64 + column] + bias[2 + column] + residual[at], within(1e-3f));
                }
            }
        }
    }

    @Test
    void aStageQuantizesItsInputAgainThoughTheStageBeforeItHasTheSame() {
        Weight weight = weight(64, 32);
        float[] x = new float[32];
        float[] y = new float[64];
        fill(x);
        EncodedMatrix matrix = encoded(weight, Rounding.BOUNDED);
        try (Backend backend = new CpuProvider().open(1)) {
            backend.holdForIntegers(weight, matrix, LoadProfile.off());
            GraphBuilder graph = new GraphBuilder();
            Tensor input = graph.input(1, 32);
            Op layer = new Op.Linear(input, weight, null, Activation.NONE, null);
            graph.output(graph.append(layer));
            graph.endStage("never run");
            Tensor output = graph.output(graph.append(layer));
            Stage second = graph.endStage("second");
            Plan plan = backend.compile(graph.build());
            plan.write(input, x);
            plan.run(second);
            plan.read(output, y);
        }
        assertThat(y).containsExactly(product(new JavaIntegerKernels(), x, new IntegerMatrix(weight, matrix)));
    }

    @Test
    void codesThatCouldOverflowAreRefused() {
        Weight weight = weight(2, 32);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> new IntegerMatrix(weight, encoded(weight, Rounding.PLAIN)))
                .withMessage("tensor w has codes in row 0 that are too large for w8a8; quantize the model again");
    }
}
