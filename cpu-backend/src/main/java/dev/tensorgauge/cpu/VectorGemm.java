package dev.tensorgauge.cpu;

import static dev.tensorgauge.cpu.Kernels.PANEL;
import static dev.tensorgauge.cpu.Species.FLOATS;
import static dev.tensorgauge.cpu.Species.LANES;
import static jdk.incubator.vector.FloatVector.broadcast;
import static jdk.incubator.vector.FloatVector.fromArray;

import jdk.incubator.vector.FloatVector;

/**
 * Matrix products in fp32. A tile of sums stays in registers for the whole depth, and each step loads a few weights and
 * inputs for many multiply-adds. Each tile is a small method of its own: in a larger one the JIT may give up on keeping
 * vectors in registers, and allocate them. A tile of no depth returns at once, which makes its {@link WarmUp} cheap.
 */
final class VectorGemm {
    // AVX-512 and NEON have 32 registers; AVX2 has 16, too few for the wide tile's 24 sums and 5 operands.
    static final boolean WIDE_TILE =
            LANES == 16 || System.getProperty("os.arch", "").equals("aarch64");

    private static final int LINE_FLOATS = 16;

    private VectorGemm() {}

    /**
     * The narrow tile goes down a panel taking one cache line in four, a walk that the hardware does not read ahead of.
     * Touching each line in order first lets it.
     */
    static void fetch(float[] panel, int at, int rows, float[] sink) {
        if (!WIDE_TILE) {
            int bits = 0;
            for (int line = 0; line < rows * PANEL / LINE_FLOATS; line++) {
                bits |= Float.floatToRawIntBits(panel[at + line * LINE_FLOATS]);
            }
            // Stored, or the JIT would drop the loads.
            sink[0] = bits;
        }
    }

    static void multiply(
            float[] a, int aAt, int rowStride, int step, int rows, int depth, float[] b, int bAt, float[] c, int cAt) {
        int row = 0;
        // Six rows fill the registers, but only with no step to keep in one. Eight rows go better as two fours.
        for (; step == 1 && rows - row >= 6 && rows - row != 8; row += 6) {
            for (int column = 0; column < PANEL; column += (WIDE_TILE ? 4 : 2) * LANES) {
                if (WIDE_TILE) {
                    sixByFour(
                            a, aAt + row * rowStride, rowStride, depth, b, bAt + column, c, cAt + row * PANEL + column);
                } else {
                    sixByTwo(
                            a, aAt + row * rowStride, rowStride, depth, b, bAt + column, c, cAt + row * PANEL + column);
                }
            }
        }
        for (; row + 4 <= rows && (WIDE_TILE || step == 1 || rowStride == 1); row += 4) {
            int rowAt = aAt + row * rowStride;
            for (int column = 0; column < PANEL; column += (WIDE_TILE ? 4 : 2) * LANES) {
                int sumsAt = cAt + row * PANEL + column;
                if (WIDE_TILE) {
                    fourByFour(a, rowAt, rowStride, step, depth, b, bAt + column, c, sumsAt);
                } else if (step == 1) {
                    fourByTwo(a, rowAt, rowStride, depth, b, bAt + column, c, sumsAt);
                } else {
                    fourAdjacentByTwo(a, rowAt, step, depth, b, bAt + column, c, sumsAt);
                }
            }
        }
        for (; row < rows; row++) {
            if (LANES == 8) {
                oneByEight(a, aAt + row * rowStride, step, depth, b, bAt, c, cAt + row * PANEL);
                continue;
            }
            for (int column = 0; column < PANEL; column += 4 * LANES) {
                oneByFour(a, aAt + row * rowStride, step, depth, b, bAt + column, c, cAt + row * PANEL + column);
            }
        }
    }

    static void sixByFour(float[] a, int aAt, int rowStride, int depth, float[] b, int bAt, float[] c, int at) {
        if (depth == 0) {
            return;
        }
        FloatVector c00 = fromArray(FLOATS, c, at);
        FloatVector c01 = fromArray(FLOATS, c, at + LANES);
        FloatVector c02 = fromArray(FLOATS, c, at + 2 * LANES);
        FloatVector c03 = fromArray(FLOATS, c, at + 3 * LANES);
        FloatVector c10 = fromArray(FLOATS, c, at + PANEL);
        FloatVector c11 = fromArray(FLOATS, c, at + PANEL + LANES);
        FloatVector c12 = fromArray(FLOATS, c, at + PANEL + 2 * LANES);
        FloatVector c13 = fromArray(FLOATS, c, at + PANEL + 3 * LANES);
        FloatVector c20 = fromArray(FLOATS, c, at + 2 * PANEL);
        FloatVector c21 = fromArray(FLOATS, c, at + 2 * PANEL + LANES);
        FloatVector c22 = fromArray(FLOATS, c, at + 2 * PANEL + 2 * LANES);
        FloatVector c23 = fromArray(FLOATS, c, at + 2 * PANEL + 3 * LANES);
        FloatVector c30 = fromArray(FLOATS, c, at + 3 * PANEL);
        FloatVector c31 = fromArray(FLOATS, c, at + 3 * PANEL + LANES);
        FloatVector c32 = fromArray(FLOATS, c, at + 3 * PANEL + 2 * LANES);
        FloatVector c33 = fromArray(FLOATS, c, at + 3 * PANEL + 3 * LANES);
        FloatVector c40 = fromArray(FLOATS, c, at + 4 * PANEL);
        FloatVector c41 = fromArray(FLOATS, c, at + 4 * PANEL + LANES);
        FloatVector c42 = fromArray(FLOATS, c, at + 4 * PANEL + 2 * LANES);
        FloatVector c43 = fromArray(FLOATS, c, at + 4 * PANEL + 3 * LANES);
        FloatVector c50 = fromArray(FLOATS, c, at + 5 * PANEL);
        FloatVector c51 = fromArray(FLOATS, c, at + 5 * PANEL + LANES);
        FloatVector c52 = fromArray(FLOATS, c, at + 5 * PANEL + 2 * LANES);
        FloatVector c53 = fromArray(FLOATS, c, at + 5 * PANEL + 3 * LANES);
        for (int k = 0; k < depth; k++) {
            FloatVector b0 = fromArray(FLOATS, b, bAt + k * PANEL);
            FloatVector b1 = fromArray(FLOATS, b, bAt + k * PANEL + LANES);
            FloatVector b2 = fromArray(FLOATS, b, bAt + k * PANEL + 2 * LANES);
            FloatVector b3 = fromArray(FLOATS, b, bAt + k * PANEL + 3 * LANES);
            FloatVector x = broadcast(FLOATS, a[aAt + k]);
            c00 = x.fma(b0, c00);
            c01 = x.fma(b1, c01);
            c02 = x.fma(b2, c02);
            c03 = x.fma(b3, c03);
            x = broadcast(FLOATS, a[aAt + k + rowStride]);
            c10 = x.fma(b0, c10);
            c11 = x.fma(b1, c11);
            c12 = x.fma(b2, c12);
            c13 = x.fma(b3, c13);
            x = broadcast(FLOATS, a[aAt + k + 2 * rowStride]);
            c20 = x.fma(b0, c20);
            c21 = x.fma(b1, c21);
            c22 = x.fma(b2, c22);
            c23 = x.fma(b3, c23);
            x = broadcast(FLOATS, a[aAt + k + 3 * rowStride]);
            c30 = x.fma(b0, c30);
            c31 = x.fma(b1, c31);
            c32 = x.fma(b2, c32);
            c33 = x.fma(b3, c33);
            x = broadcast(FLOATS, a[aAt + k + 4 * rowStride]);
            c40 = x.fma(b0, c40);
            c41 = x.fma(b1, c41);
            c42 = x.fma(b2, c42);
            c43 = x.fma(b3, c43);
            x = broadcast(FLOATS, a[aAt + k + 5 * rowStride]);
            c50 = x.fma(b0, c50);
            c51 = x.fma(b1, c51);
            c52 = x.fma(b2, c52);
            c53 = x.fma(b3, c53);
        }
        c00.intoArray(c, at);
        c01.intoArray(c, at + LANES);
        c02.intoArray(c, at + 2 * LANES);
        c03.intoArray(c, at + 3 * LANES);
        c10.intoArray(c, at + PANEL);
        c11.intoArray(c, at + PANEL + LANES);
        c12.intoArray(c, at + PANEL + 2 * LANES);
        c13.intoArray(c, at + PANEL + 3 * LANES);
        c20.intoArray(c, at + 2 * PANEL);
        c21.intoArray(c, at + 2 * PANEL + LANES);
        c22.intoArray(c, at + 2 * PANEL + 2 * LANES);
        c23.intoArray(c, at + 2 * PANEL + 3 * LANES);
        c30.intoArray(c, at + 3 * PANEL);
        c31.intoArray(c, at + 3 * PANEL + LANES);
        c32.intoArray(c, at + 3 * PANEL + 2 * LANES);
        c33.intoArray(c, at + 3 * PANEL + 3 * LANES);
        c40.intoArray(c, at + 4 * PANEL);
        c41.intoArray(c, at + 4 * PANEL + LANES);
        c42.intoArray(c, at + 4 * PANEL + 2 * LANES);
        c43.intoArray(c, at + 4 * PANEL + 3 * LANES);
        c50.intoArray(c, at + 5 * PANEL);
        c51.intoArray(c, at + 5 * PANEL + LANES);
        c52.intoArray(c, at + 5 * PANEL + 2 * LANES);
        c53.intoArray(c, at + 5 * PANEL + 3 * LANES);
    }

    static void sixByTwo(float[] a, int aAt, int rowStride, int depth, float[] b, int bAt, float[] c, int at) {
        if (depth == 0) {
            return;
        }
        FloatVector c00 = fromArray(FLOATS, c, at);
        FloatVector c01 = fromArray(FLOATS, c, at + LANES);
        FloatVector c10 = fromArray(FLOATS, c, at + PANEL);
        FloatVector c11 = fromArray(FLOATS, c, at + PANEL + LANES);
        FloatVector c20 = fromArray(FLOATS, c, at + 2 * PANEL);
        FloatVector c21 = fromArray(FLOATS, c, at + 2 * PANEL + LANES);
        FloatVector c30 = fromArray(FLOATS, c, at + 3 * PANEL);
        FloatVector c31 = fromArray(FLOATS, c, at + 3 * PANEL + LANES);
        FloatVector c40 = fromArray(FLOATS, c, at + 4 * PANEL);
        FloatVector c41 = fromArray(FLOATS, c, at + 4 * PANEL + LANES);
        FloatVector c50 = fromArray(FLOATS, c, at + 5 * PANEL);
        FloatVector c51 = fromArray(FLOATS, c, at + 5 * PANEL + LANES);
        for (int k = 0; k < depth; k++) {
            FloatVector b0 = fromArray(FLOATS, b, bAt + k * PANEL);
            FloatVector b1 = fromArray(FLOATS, b, bAt + k * PANEL + LANES);
            FloatVector x = broadcast(FLOATS, a[aAt + k]);
            c00 = x.fma(b0, c00);
            c01 = x.fma(b1, c01);
            x = broadcast(FLOATS, a[aAt + k + rowStride]);
            c10 = x.fma(b0, c10);
            c11 = x.fma(b1, c11);
            x = broadcast(FLOATS, a[aAt + k + 2 * rowStride]);
            c20 = x.fma(b0, c20);
            c21 = x.fma(b1, c21);
            x = broadcast(FLOATS, a[aAt + k + 3 * rowStride]);
            c30 = x.fma(b0, c30);
            c31 = x.fma(b1, c31);
            x = broadcast(FLOATS, a[aAt + k + 4 * rowStride]);
            c40 = x.fma(b0, c40);
            c41 = x.fma(b1, c41);
            x = broadcast(FLOATS, a[aAt + k + 5 * rowStride]);
            c50 = x.fma(b0, c50);
            c51 = x.fma(b1, c51);
        }
        c00.intoArray(c, at);
        c01.intoArray(c, at + LANES);
        c10.intoArray(c, at + PANEL);
        c11.intoArray(c, at + PANEL + LANES);
        c20.intoArray(c, at + 2 * PANEL);
        c21.intoArray(c, at + 2 * PANEL + LANES);
        c30.intoArray(c, at + 3 * PANEL);
        c31.intoArray(c, at + 3 * PANEL + LANES);
        c40.intoArray(c, at + 4 * PANEL);
        c41.intoArray(c, at + 4 * PANEL + LANES);
        c50.intoArray(c, at + 5 * PANEL);
        c51.intoArray(c, at + 5 * PANEL + LANES);
    }

    static void fourByFour(
            float[] a, int aAt, int rowStride, int step, int depth, float[] b, int bAt, float[] c, int at) {
        if (depth == 0) {
            return;
        }
        FloatVector c00 = fromArray(FLOATS, c, at);
        FloatVector c01 = fromArray(FLOATS, c, at + LANES);
        FloatVector c02 = fromArray(FLOATS, c, at + 2 * LANES);
        FloatVector c03 = fromArray(FLOATS, c, at + 3 * LANES);
        FloatVector c10 = fromArray(FLOATS, c, at + PANEL);
        FloatVector c11 = fromArray(FLOATS, c, at + PANEL + LANES);
        FloatVector c12 = fromArray(FLOATS, c, at + PANEL + 2 * LANES);
        FloatVector c13 = fromArray(FLOATS, c, at + PANEL + 3 * LANES);
        FloatVector c20 = fromArray(FLOATS, c, at + 2 * PANEL);
        FloatVector c21 = fromArray(FLOATS, c, at + 2 * PANEL + LANES);
        FloatVector c22 = fromArray(FLOATS, c, at + 2 * PANEL + 2 * LANES);
        FloatVector c23 = fromArray(FLOATS, c, at + 2 * PANEL + 3 * LANES);
        FloatVector c30 = fromArray(FLOATS, c, at + 3 * PANEL);
        FloatVector c31 = fromArray(FLOATS, c, at + 3 * PANEL + LANES);
        FloatVector c32 = fromArray(FLOATS, c, at + 3 * PANEL + 2 * LANES);
        FloatVector c33 = fromArray(FLOATS, c, at + 3 * PANEL + 3 * LANES);
        for (int k = 0; k < depth; k++) {
            FloatVector b0 = fromArray(FLOATS, b, bAt + k * PANEL);
            FloatVector b1 = fromArray(FLOATS, b, bAt + k * PANEL + LANES);
            FloatVector b2 = fromArray(FLOATS, b, bAt + k * PANEL + 2 * LANES);
            FloatVector b3 = fromArray(FLOATS, b, bAt + k * PANEL + 3 * LANES);
            int i = aAt + k * step;
            FloatVector x = broadcast(FLOATS, a[i]);
            c00 = x.fma(b0, c00);
            c01 = x.fma(b1, c01);
            c02 = x.fma(b2, c02);
            c03 = x.fma(b3, c03);
            x = broadcast(FLOATS, a[i + rowStride]);
            c10 = x.fma(b0, c10);
            c11 = x.fma(b1, c11);
            c12 = x.fma(b2, c12);
            c13 = x.fma(b3, c13);
            x = broadcast(FLOATS, a[i + 2 * rowStride]);
            c20 = x.fma(b0, c20);
            c21 = x.fma(b1, c21);
            c22 = x.fma(b2, c22);
            c23 = x.fma(b3, c23);
            x = broadcast(FLOATS, a[i + 3 * rowStride]);
            c30 = x.fma(b0, c30);
            c31 = x.fma(b1, c31);
            c32 = x.fma(b2, c32);
            c33 = x.fma(b3, c33);
        }
        c00.intoArray(c, at);
        c01.intoArray(c, at + LANES);
        c02.intoArray(c, at + 2 * LANES);
        c03.intoArray(c, at + 3 * LANES);
        c10.intoArray(c, at + PANEL);
        c11.intoArray(c, at + PANEL + LANES);
        c12.intoArray(c, at + PANEL + 2 * LANES);
        c13.intoArray(c, at + PANEL + 3 * LANES);
        c20.intoArray(c, at + 2 * PANEL);
        c21.intoArray(c, at + 2 * PANEL + LANES);
        c22.intoArray(c, at + 2 * PANEL + 2 * LANES);
        c23.intoArray(c, at + 2 * PANEL + 3 * LANES);
        c30.intoArray(c, at + 3 * PANEL);
        c31.intoArray(c, at + 3 * PANEL + LANES);
        c32.intoArray(c, at + 3 * PANEL + 2 * LANES);
        c33.intoArray(c, at + 3 * PANEL + 3 * LANES);
    }

    static void fourByTwo(float[] a, int aAt, int rowStride, int depth, float[] b, int bAt, float[] c, int at) {
        if (depth == 0) {
            return;
        }
        FloatVector c00 = fromArray(FLOATS, c, at);
        FloatVector c01 = fromArray(FLOATS, c, at + LANES);
        FloatVector c10 = fromArray(FLOATS, c, at + PANEL);
        FloatVector c11 = fromArray(FLOATS, c, at + PANEL + LANES);
        FloatVector c20 = fromArray(FLOATS, c, at + 2 * PANEL);
        FloatVector c21 = fromArray(FLOATS, c, at + 2 * PANEL + LANES);
        FloatVector c30 = fromArray(FLOATS, c, at + 3 * PANEL);
        FloatVector c31 = fromArray(FLOATS, c, at + 3 * PANEL + LANES);
        for (int k = 0; k < depth; k++) {
            FloatVector b0 = fromArray(FLOATS, b, bAt + k * PANEL);
            FloatVector b1 = fromArray(FLOATS, b, bAt + k * PANEL + LANES);
            FloatVector x = broadcast(FLOATS, a[aAt + k]);
            c00 = x.fma(b0, c00);
            c01 = x.fma(b1, c01);
            x = broadcast(FLOATS, a[aAt + k + rowStride]);
            c10 = x.fma(b0, c10);
            c11 = x.fma(b1, c11);
            x = broadcast(FLOATS, a[aAt + k + 2 * rowStride]);
            c20 = x.fma(b0, c20);
            c21 = x.fma(b1, c21);
            x = broadcast(FLOATS, a[aAt + k + 3 * rowStride]);
            c30 = x.fma(b0, c30);
            c31 = x.fma(b1, c31);
        }
        c00.intoArray(c, at);
        c01.intoArray(c, at + LANES);
        c10.intoArray(c, at + PANEL);
        c11.intoArray(c, at + PANEL + LANES);
        c20.intoArray(c, at + 2 * PANEL);
        c21.intoArray(c, at + 2 * PANEL + LANES);
        c30.intoArray(c, at + 3 * PANEL);
        c31.intoArray(c, at + 3 * PANEL + LANES);
    }

    /**
     * For an input whose rows lie side by side. One tile for both layouts would run short of integer registers, and which
     * of its values the JIT then spills differs from one JVM to the next, by a tenth of a short call's time.
     */
    static void fourAdjacentByTwo(float[] a, int aAt, int step, int depth, float[] b, int bAt, float[] c, int at) {
        if (depth == 0) {
            return;
        }
        FloatVector c00 = fromArray(FLOATS, c, at);
        FloatVector c01 = fromArray(FLOATS, c, at + LANES);
        FloatVector c10 = fromArray(FLOATS, c, at + PANEL);
        FloatVector c11 = fromArray(FLOATS, c, at + PANEL + LANES);
        FloatVector c20 = fromArray(FLOATS, c, at + 2 * PANEL);
        FloatVector c21 = fromArray(FLOATS, c, at + 2 * PANEL + LANES);
        FloatVector c30 = fromArray(FLOATS, c, at + 3 * PANEL);
        FloatVector c31 = fromArray(FLOATS, c, at + 3 * PANEL + LANES);
        for (int k = 0; k < depth; k++) {
            FloatVector b0 = fromArray(FLOATS, b, bAt + k * PANEL);
            FloatVector b1 = fromArray(FLOATS, b, bAt + k * PANEL + LANES);
            int i = aAt + k * step;
            FloatVector x = broadcast(FLOATS, a[i]);
            c00 = x.fma(b0, c00);
            c01 = x.fma(b1, c01);
            x = broadcast(FLOATS, a[i + 1]);
            c10 = x.fma(b0, c10);
            c11 = x.fma(b1, c11);
            x = broadcast(FLOATS, a[i + 2]);
            c20 = x.fma(b0, c20);
            c21 = x.fma(b1, c21);
            x = broadcast(FLOATS, a[i + 3]);
            c30 = x.fma(b0, c30);
            c31 = x.fma(b1, c31);
        }
        c00.intoArray(c, at);
        c01.intoArray(c, at + LANES);
        c10.intoArray(c, at + PANEL);
        c11.intoArray(c, at + PANEL + LANES);
        c20.intoArray(c, at + 2 * PANEL);
        c21.intoArray(c, at + 2 * PANEL + LANES);
        c30.intoArray(c, at + 3 * PANEL);
        c31.intoArray(c, at + 3 * PANEL + LANES);
    }

    private static void oneByFour(float[] a, int aAt, int step, int depth, float[] b, int bAt, float[] c, int at) {
        FloatVector c0 = fromArray(FLOATS, c, at);
        FloatVector c1 = fromArray(FLOATS, c, at + LANES);
        FloatVector c2 = fromArray(FLOATS, c, at + 2 * LANES);
        FloatVector c3 = fromArray(FLOATS, c, at + 3 * LANES);
        for (int k = 0, one = Species.one; k < depth; k += one) {
            FloatVector x = broadcast(FLOATS, a[aAt + k * step]);
            c0 = x.fma(fromArray(FLOATS, b, bAt + k * PANEL), c0);
            c1 = x.fma(fromArray(FLOATS, b, bAt + k * PANEL + LANES), c1);
            c2 = x.fma(fromArray(FLOATS, b, bAt + k * PANEL + 2 * LANES), c2);
            c3 = x.fma(fromArray(FLOATS, b, bAt + k * PANEL + 3 * LANES), c3);
        }
        c0.intoArray(c, at);
        c1.intoArray(c, at + LANES);
        c2.intoArray(c, at + 2 * LANES);
        c3.intoArray(c, at + 3 * LANES);
    }

    /** A whole row of the panel in each step, so that decoding reads its weights once, and in order. */
    private static void oneByEight(float[] a, int aAt, int step, int depth, float[] b, int bAt, float[] c, int at) {
        FloatVector c0 = fromArray(FLOATS, c, at);
        FloatVector c1 = fromArray(FLOATS, c, at + LANES);
        FloatVector c2 = fromArray(FLOATS, c, at + 2 * LANES);
        FloatVector c3 = fromArray(FLOATS, c, at + 3 * LANES);
        FloatVector c4 = fromArray(FLOATS, c, at + 4 * LANES);
        FloatVector c5 = fromArray(FLOATS, c, at + 5 * LANES);
        FloatVector c6 = fromArray(FLOATS, c, at + 6 * LANES);
        FloatVector c7 = fromArray(FLOATS, c, at + 7 * LANES);
        for (int k = 0, one = Species.one; k < depth; k += one) {
            FloatVector x = broadcast(FLOATS, a[aAt + k * step]);
            c0 = x.fma(fromArray(FLOATS, b, bAt + k * PANEL), c0);
            c1 = x.fma(fromArray(FLOATS, b, bAt + k * PANEL + LANES), c1);
            c2 = x.fma(fromArray(FLOATS, b, bAt + k * PANEL + 2 * LANES), c2);
            c3 = x.fma(fromArray(FLOATS, b, bAt + k * PANEL + 3 * LANES), c3);
            c4 = x.fma(fromArray(FLOATS, b, bAt + k * PANEL + 4 * LANES), c4);
            c5 = x.fma(fromArray(FLOATS, b, bAt + k * PANEL + 5 * LANES), c5);
            c6 = x.fma(fromArray(FLOATS, b, bAt + k * PANEL + 6 * LANES), c6);
            c7 = x.fma(fromArray(FLOATS, b, bAt + k * PANEL + 7 * LANES), c7);
        }
        c0.intoArray(c, at);
        c1.intoArray(c, at + LANES);
        c2.intoArray(c, at + 2 * LANES);
        c3.intoArray(c, at + 3 * LANES);
        c4.intoArray(c, at + 4 * LANES);
        c5.intoArray(c, at + 5 * LANES);
        c6.intoArray(c, at + 6 * LANES);
        c7.intoArray(c, at + 7 * LANES);
    }
}
