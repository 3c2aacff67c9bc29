package dev.tensorgauge.cpu;

import static dev.tensorgauge.engine.backend.Encoding.BLOCK;

/**
 * Rounds each block of a row to whole multiples of a power of two, its step, that fit in 16 bits. A block's products with
 * int4 codes then add up exactly, in floats as in integers, so a kernel may use whichever is faster.
 */
final class RoundedRow {
    // The greatest value comes to between 2^13 and 2^14 steps.
    private static final int FRACTION_BITS = 13;
    // Keeps a step far from where floats lose precision.
    private static final int LEAST_MAGNITUDE = Float.floatToRawIntBits(0x1p-100f);
    // A sum with so many steps has no bits left for a part of one.
    private static final float ROUNDER = 0x1.8p23f;

    private RoundedRow() {}

    /** In place. The steps go after the row and the room for its blocks' sums. */
    static void round(float[] x, int depth) {
        int blocks = depth / BLOCK;
        for (int block = 0; block < blocks; block++) {
            int greatest = LEAST_MAGNITUDE;
            for (int i = block * BLOCK; i < (block + 1) * BLOCK; i++) {
                greatest = Math.max(greatest, Float.floatToRawIntBits(x[i]) & Integer.MAX_VALUE);
            }
            float step = Math.scalb(1f, Math.getExponent(Float.intBitsToFloat(greatest)) - FRACTION_BITS);
            float rounder = ROUNDER * step;
            for (int i = block * BLOCK; i < (block + 1) * BLOCK; i++) {
                x[i] = (x[i] + rounder) - rounder;
            }
            x[depth + blocks + block] = step;
        }
    }
}
