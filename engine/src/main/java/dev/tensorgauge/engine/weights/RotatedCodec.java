package dev.tensorgauge.engine.weights;

import dev.tensorgauge.engine.backend.EncodedMatrix;
import dev.tensorgauge.engine.backend.Encoding;
import dev.tensorgauge.engine.graph.Weight;
import dev.tensorgauge.profile.LoadProfile;
import dev.tensorgauge.profile.Span;
import java.lang.foreign.Arena;

/**
 * The int4-rotated format. A random rotation spreads a row's outliers over all its columns, which leaves them close
 * to normally distributed; each is then stored as the nearest of the 16 levels that are best for that distribution.
 */
final class RotatedCodec {
    /** The positive Lloyd-Max levels of a unit normal. Code c from 0 to 7 is level c, and code -1 - c its negative. */
    private static final float[] LEVELS = {
        0.128395f, 0.388048f, 0.656759f, 0.942340f, 1.256231f, 1.618046f, 2.069017f, 2.732590f
    };

    private final long seed;

    RotatedCodec(long seed) {
        this.seed = seed;
    }

    EncodedMatrix encode(Weight weight, EncodedMatrix source, Arena arena) {
        int columns = source.columns();
        EncodedMatrix matrix = EncodedMatrix.allocate(Encoding.INT4, source.rows(), columns, arena);
        EncodedMatrix.Reader reader = source.reader();
        EncodedMatrix.Writer writer = matrix.writer();
        float[] signs = signs(columns);
        float[] values = new float[columns];
        int[] codes = new int[columns];
        short[] scales = new short[Encoding.INT4.scalesPerRow(columns)];
        for (int row = 0; row < source.rows(); row++) {
            reader.values(row, values, 0);
            multiply(values, signs);
            hadamard(values);
            Quantizer.requireInRange(weight, Encoding.INT4, values);
            for (int block = 0; block < scales.length; block++) {
                scales[block] = quantizeBlock(
                        values, block * Encoding.BLOCK, Math.min(columns, (block + 1) * Encoding.BLOCK), codes);
            }
            writer.write(row, codes, scales);
        }
        return matrix;
    }

    private static short quantizeBlock(float[] values, int from, int to, int[] codes) {
        double squares = 0;
        for (int i = from; i < to; i++) {
            squares += (double) values[i] * values[i];
        }
        short scale = Quantizer.toBfloat16((float) Math.sqrt(squares / (to - from)));
        float deviation = Encoding.BF16.valueOf(scale);
        for (int i = from; i < to; i++) {
            int level = 0;
            for (int next = 1; next < LEVELS.length; next++) {
                level += Math.abs(values[i]) > deviation * (LEVELS[next - 1] + LEVELS[next]) / 2 ? 1 : 0;
            }
            codes[i] = values[i] < 0 ? -1 - level : level;
        }
        return scale;
    }

    /** Back to fp32, in two sweeps so that each can be timed. */
    EncodedMatrix decode(Weight weight, EncodedMatrix stored, Arena arena, LoadProfile profile) {
        EncodedMatrix.Reader reader = stored.reader();
        EncodedMatrix matrix;
        try (Span _ = profile.phase(LoadProfile.DEQUANT)) {
            matrix = Quantizer.encode(
                    weight,
                    Encoding.FP32,
                    (row, values) -> {
                        int[] codes = reader.codes(row);
                        short[] scales = reader.scales(row);
                        for (int i = 0; i < values.length; i++) {
                            values[i] = (codes[i] < 0 ? -LEVELS[-1 - codes[i]] : LEVELS[codes[i]])
                                    * Encoding.BF16.valueOf(scales[i / Encoding.BLOCK]);
                        }
                    },
                    arena);
        }
        try (Span _ = profile.phase(LoadProfile.UNROTATE)) {
            EncodedMatrix.Reader rotated = matrix.reader();
            float[] signs = signs(stored.columns());
            return Quantizer.encode(
                    weight,
                    Encoding.FP32,
                    (row, values) -> {
                        rotated.values(row, values, 0);
                        hadamard(values);
                        multiply(values, signs);
                    },
                    arena);
        }
    }

    /**
     * The sign of each column is the top bit of SplitMix64's next output, written out here because files depend on it.
     */
    private float[] signs(int columns) {
        float[] signs = new float[columns];
        for (int column = 0; column < columns; column++) {
            long bits = seed + (column + 1) * 0x9E3779B97F4A7C15L;
            bits = (bits ^ (bits >>> 30)) * 0xBF58476D1CE4E5B9L;
            bits = (bits ^ (bits >>> 27)) * 0x94D049BB133111EBL;
            signs[column] = bits < 0 ? -1 : 1;
        }
        return signs;
    }

    private static void multiply(float[] values, float[] signs) {
        for (int i = 0; i < values.length; i++) {
            values[i] *= signs[i];
        }
    }

    /** The orthonormal Walsh-Hadamard transform, its own inverse, on the largest tiles that fit: 384 is 256 and 128. */
    private static void hadamard(float[] values) {
        for (int from = 0; from < values.length; ) {
            int tile = Integer.highestOneBit(values.length - from);
            for (int half = 1; half < tile; half *= 2) {
                for (int pair = 0; pair < tile / 2; pair++) {
                    int i = from + 2 * pair - (pair & (half - 1));
                    float first = values[i];
                    values[i] = first + values[i + half];
                    values[i + half] = first - values[i + half];
                }
            }
            float norm = (float) (1 / Math.sqrt(tile));
            for (int end = from + tile; from < end; from++) {
                values[from] *= norm;
            }
        }
    }
}
