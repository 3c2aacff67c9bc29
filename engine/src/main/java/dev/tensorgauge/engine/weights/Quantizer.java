package dev.tensorgauge.engine.weights;

import dev.tensorgauge.engine.backend.EncodedMatrix;
import dev.tensorgauge.engine.backend.Encoding;
import dev.tensorgauge.engine.graph.Weight;
import java.lang.foreign.SegmentAllocator;
import java.util.Locale;

/** Encodes floats, a row at a time. */
public final class Quantizer {
    /** Fills in one row of a matrix. */
    public interface Rows {
        void read(int row, float[] into);
    }

    private Quantizer() {}

    public static EncodedMatrix encode(Weight weight, Encoding encoding, Rows rows, SegmentAllocator allocator) {
        int columns = weight.columns();
        EncodedMatrix matrix = EncodedMatrix.allocate(encoding, weight.rows(), columns, allocator);
        EncodedMatrix.Writer writer = matrix.writer();
        float[] values = new float[columns];
        int[] codes = new int[columns];
        short[] scales = new short[encoding.scalesPerRow(columns)];
        for (int row = 0; row < weight.rows(); row++) {
            rows.read(row, values);
            requireInRange(weight, encoding, values);
            if (encoding.hasScales()) {
                for (int block = 0; block < scales.length; block++) {
                    scales[block] = quantizeBlock(
                            values,
                            block * Encoding.BLOCK,
                            Math.min(columns, (block + 1) * Encoding.BLOCK),
                            encoding,
                            codes);
                }
            } else {
                round(values, encoding, codes);
            }
            writer.write(row, codes, scales);
        }
        return matrix;
    }

    static void requireInRange(Weight weight, Encoding encoding, float[] values) {
        // From 65520 up, fp16 rounds to infinity; bf16 does near the very top of fp32's range.
        float limit = encoding == Encoding.FP16 ? 65_520 : 0x1.fep127f;
        for (int i = 0; i < values.length && encoding != Encoding.FP32; i++) {
            if (!(Math.abs(values[i]) < limit)) {
                throw new IllegalArgumentException("tensor " + weight.name() + " holds " + values[i] + ", which "
                        + encoding.name().toLowerCase(Locale.ROOT)
                        + " can't store; use a wider precision, or check the checkpoint");
            }
        }
    }

    private static void round(float[] values, Encoding encoding, int[] codes) {
        for (int i = 0; i < values.length; i++) {
            codes[i] = encoding == Encoding.FP32
                    ? Float.floatToRawIntBits(values[i])
                    : encoding == Encoding.FP16 ? Float.floatToFloat16(values[i]) : toBfloat16(values[i]);
        }
    }

    /**
     * Scales the value of largest magnitude to the most negative code, which has no positive twin and would otherwise
     * go unused: for int4, that is an eighth more resolution. Codes are taken against the scale as rounded for storage.
     */
    private static short quantizeBlock(float[] values, int from, int to, Encoding encoding, int[] codes) {
        float least = 0;
        float most = 0;
        for (int i = from; i < to; i++) {
            least = Math.min(least, values[i]);
            most = Math.max(most, values[i]);
        }
        int lowestCode = -(1 << (encoding.bits() - 1));
        short scale = toBfloat16((most > -least ? most : least) / lowestCode);
        float step = Encoding.BF16.valueOf(scale);
        for (int i = from; i < to; i++) {
            codes[i] = step == 0 ? 0 : Math.max(lowestCode, Math.min(-lowestCode - 1, Math.round(values[i] / step)));
        }
        return scale;
    }

    /** Rounds to the nearest, and ties to even. */
    static short toBfloat16(float value) {
        int bits = Float.floatToRawIntBits(value);
        return (short) ((bits + 0x7fff + ((bits >>> 16) & 1)) >>> 16);
    }
}
