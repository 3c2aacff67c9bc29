package dev.tensorgauge.cpu;

import dev.tensorgauge.engine.backend.Encoding;
import dev.tensorgauge.engine.backend.IntegerBounds;

/** The arithmetic of w8a8 in plain loops: the fallback, and what native kernels are tested against. */
final class JavaIntegerKernels implements IntegerKernels {
    // Keeps the inverse of a scale finite, in a block of zeros too.
    private static final float FINEST_STEP = 0x1p-60f;

    @Override
    public void quantize(float[] x, int xAt, int blocks, int[] inputs, int inputsAt) {
        for (int block = 0; block < blocks; block++) {
            quantizeBlock(x, xAt + block * Encoding.BLOCK, inputs, inputsAt + block * INPUT_WORDS);
        }
    }

    private static void quantizeBlock(float[] x, int at, int[] inputs, int inputsAt) {
        float largest = 0;
        for (int i = 0; i < Encoding.BLOCK; i++) {
            largest = Math.max(largest, Math.abs(x[at + i]));
        }
        float norm = Math.max(norm(x, at), norm(x, at + 2));
        float step = Math.max(
                Math.max(
                        largest * (1f / IntegerBounds.LARGEST_INPUT),
                        norm * (1f / (IntegerBounds.INPUT_NORM - IntegerBounds.ROUNDING_NORM))),
                FINEST_STEP);
        float inverse = 1 / step;
        int first = 0;
        int second = 0;
        for (int quad = 0; quad < QUADS; quad++) {
            int word = 0;
            for (int i = 0; i < 4; i++) {
                int code = (int) Math.rint(x[at + 4 * quad + i] * inverse);
                word |= (code & 0xff) << (8 * i);
                first += i < 2 ? code : 0;
                second += i < 2 ? 0 : code;
            }
            inputs[inputsAt + quad] = word;
        }
        inputs[inputsAt + QUADS] = Float.floatToRawIntBits(Float.isFinite(norm) ? step : Float.NaN);
        inputs[inputsAt + QUADS + 1] = ((-WEIGHT_OFFSET * first) & 0xffff) | ((-WEIGHT_OFFSET * second) << 16);
        inputs[inputsAt + QUADS + 2] = -WEIGHT_OFFSET * (first + second);
    }

    /** Of the lane that starts here, summed in the order that vectors of eight take. */
    private static float norm(float[] x, int at) {
        return (float) Math.sqrt((squares(x, at) + squares(x, at + 4)) + (squares(x, at + 1) + squares(x, at + 5)));
    }

    private static float squares(float[] x, int at) {
        float sum = 0;
        for (int i = at; i < at + Encoding.BLOCK; i += 8) {
            sum += x[i] * x[i];
        }
        return sum;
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
        float[] residual = to.residual();
        for (int row = 0; row < rows; row++) {
            for (int column = 0; column < Kernels.PANEL; column++) {
                float sum = bias[biasAt + column];
                for (int block = 0; block < blocks; block++) {
                    sum += product(
                            inputs,
                            inputsAt + (row * blocks + block) * INPUT_WORDS,
                            words,
                            wordsAt + (column / STRIP * blocks + block) * WEIGHT_WORDS,
                            column % STRIP);
                }
                int at = toAt + row * to.stride() + column;
                to.out()[at] = residual == null ? sum : sum + residual[at];
            }
        }
    }

    private static float product(int[] inputs, int inputAt, int[] words, int blockAt, int column) {
        int dot = 0;
        for (int quad = 0; quad < QUADS; quad++) {
            int x = inputs[inputAt + quad];
            int w = words[blockAt + SCALE_WORDS + quad * STRIP + column];
            for (int shift = 0; shift < Integer.SIZE; shift += Byte.SIZE) {
                dot += (byte) (x >> shift) * ((byte) (w >> shift) - WEIGHT_OFFSET);
            }
        }
        return dot * (IntegerKernels.scale(words, blockAt, column) * Float.intBitsToFloat(inputs[inputAt + QUADS]));
    }
}
