package dev.tensorgauge.cpu;

import dev.tensorgauge.engine.backend.Encoding;

/**
 * The innermost loops of w8a8. Every implementation gives the same bits.
 *
 * <p>Inputs and weights come in blocks of 32 codes with a scale. Four codes that follow one another make a
 * <em>quad</em>, one word with the first in its low byte. For each block in order, a sum gains the exact integer dot
 * product times the product of the two scales, and no multiplication is fused with the addition.
 *
 * <ul>
 *   <li>A block of inputs is 8 quads, the bits of its scale, and twice what undoes the weights' offset: in 16 bits
 *       for each lane, and in 32 for the whole block.
 *   <li>A panel of weights is 4 strips of 16 outputs, one after the other. A strip's block is its 16 scales in bf16,
 *       and then for each quad a word for each output. Codes are stored plus 64, since x86 multiplies unsigned bytes
 *       by signed ones.
 * </ul>
 */
interface IntegerKernels {
    int QUADS = Encoding.BLOCK / 4;
    int INPUT_WORDS = QUADS + 3;
    int STRIP = 16;
    int STRIPS = Kernels.PANEL / STRIP;
    int SCALE_WORDS = STRIP / 2;
    int WEIGHT_WORDS = SCALE_WORDS + QUADS * STRIP;
    int WEIGHT_OFFSET = 64;

    /**
     * Gives each block the finest scale that keeps its codes within {@link IntegerBounds}. Where the sum of a lane's
     * squares is not finite, the scale is NaN and the codes are any.
     */
    void quantize(float[] x, int xAt, int blocks, int[] inputs, int inputsAt);

    /** Multiplies rows of inputs by a panel. Each makes a row of 64 sums, which start from the bias. */
    void multiply(
            int[] inputs,
            int inputsAt,
            int rows,
            int blocks,
            int[] words,
            int wordsAt,
            float[] bias,
            int biasAt,
            Destination to,
            int toAt);

    /** The scale of an output, in the block that starts at a word. */
    static float scale(int[] words, int blockAt, int column) {
        return Float.intBitsToFloat(words[blockAt + column / 2] >>> (column % 2 * 16) << 16);
    }
}
