package dev.tensorgauge.engine.weights;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;

import dev.tensorgauge.engine.backend.EncodedMatrix;
import dev.tensorgauge.engine.backend.Encoding;
import dev.tensorgauge.engine.graph.Weight;
import dev.tensorgauge.model.Role;
import dev.tensorgauge.profile.AccuracyMeter;
import dev.tensorgauge.profile.LoadProfile;
import java.lang.foreign.Arena;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class QuantizerTest {
    private static float[] roundTrip(Encoding encoding, float... values) {
        try (Arena arena = Arena.ofConfined()) {
            float[] back = new float[values.length];
            encode(encoding, values, arena).reader().values(0, back, 0);
            return back;
        }
    }

    private static Weight row(int columns) {
        return new Weight("w", Weight.Kind.MATRIX, Role.FFN, 1, columns);
    }

    private static EncodedMatrix encode(Encoding encoding, float[] values, Arena arena) {
        return Quantizer.encode(
                row(values.length), encoding, (_, row) -> System.arraycopy(values, 0, row, 0, row.length), arena);
    }

    private static float[] gaussian(int count, Random random) {
        float[] values = new float[count];
        IntStream.range(0, count).forEach(i -> values[i] = (float) random.nextGaussian());
        return values;
    }

    @Test
    void valuesByArithmetic() {
        assertThat(roundTrip(Encoding.INT4, 4, 1.1f, -0.8f, -3.9f, 0))
                .containsExactly(new float[] {4, 1, -1, -3.5f, 0}, within(0f));
        assertThat(roundTrip(Encoding.INT8, 0, 0)).containsExactly(new float[] {0, 0}, within(0f));
        // Ties go to the even neighbour.
        assertThat(roundTrip(Encoding.BF16, 0x1.01p0f, 0x1.03p0f)).containsExactly(1, 0x1.04p0f);
        assertThat(Encoding.INT4.bytes(10, 33)).isEqualTo(10 * (17 + 2 * 2));
    }

    @Test
    void whatAnEncodingCannotHoldIsRefused() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> roundTrip(Encoding.FP16, 70_000))
                .withMessageContaining("tensor w holds 70000");
        assertThatIllegalArgumentException().isThrownBy(() -> roundTrip(Encoding.INT8, 1, Float.NaN));
    }

    @ParameterizedTest
    @EnumSource(names = {"INT8", "INT4"})
    void noValueMovesMoreThanAStepAtAnyWidth(Encoding encoding) {
        Random random = new Random(9);
        for (int width = 1; width < 200; width++) {
            float[] values = gaussian(width, random);
            float largest = (float) IntStream.range(0, width)
                    .mapToDouble(i -> Math.abs(values[i]))
                    .max()
                    .orElseThrow();
            assertThat(roundTrip(encoding, values))
                    .containsExactly(values, within(1.5f * largest / (1 << (encoding.bits() - 1))));
        }
    }

    /**
     * Sixteen Lloyd-Max levels leave 0.95% of a normal's power as error, and the rotation must make that hold with
     * outliers.
     */
    @ParameterizedTest
    @ValueSource(ints = {384, 1001})
    void theRotatedCodeReachesTheLloydMaxError(int width) {
        Random random = new Random(10);
        AccuracyMeter meter = new AccuracyMeter();
        RotatedCodec codec = new RotatedCodec(5);
        for (int trial = 0; trial < 50; trial++) {
            float[] values = gaussian(width, random);
            values[3] *= 15;
            float[] back = new float[width];
            try (Arena arena = Arena.ofConfined()) {
                codec.decode(
                                row(width),
                                codec.encode(row(width), encode(Encoding.FP32, values, arena), arena),
                                arena,
                                LoadProfile.off())
                        .reader()
                        .values(0, back, 0);
            }
            meter.add(values, back);
        }
        assertThat(meter.snapshot().snrDecibels().orElseThrow()).isCloseTo(20.22, within(1.0));
    }
}
