package dev.tensorgauge.cpu;

import dev.tensorgauge.engine.backend.Encoding;

/** The one kernel that decoding spends its time in. */
interface RowKernel {
    /**
     * Adds one row times an encoded panel to the first row of {@code sums}. The depth is a whole number of blocks; for
     * int4, the sum of each block of x follows the row.
     */
    void multiplyEncoded(float[] x, int depth, Encoding encoding, int[] words, int at, float[] sums);

    /** The same for int4 and a {@link RoundedRow}, which integer dot products can multiply to the same bits. */
    default void multiplyRounded(float[] x, int depth, int[] words, int at, float[] sums) {
        multiplyEncoded(x, depth, Encoding.INT4, words, at, sums);
    }
}
