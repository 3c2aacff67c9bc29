package dev.tensorgauge.cpu;

import jdk.incubator.vector.FloatVector;
import static dev.tensorgauge.cpu.Kernels.PANEL;
import static dev.tensorgauge.cpu.Species.FLOATS;
import static dev.tensorgauge.cpu.Species.LANES;

/**
 * Matrix products in fp32. A tile of sums stays in registers for the whole depth, and each step loads a few weights and
 * inputs for many multiply-adds. Each tile is a small method of its own: in a larger one the JIT may give up on keeping
 * vectors in registers, and allocate them.
 */
final class VectorGemm {
    // AVX-512 and NEON have 32 registers; AVX2 has 16, too few for the wide tile's 16 sums and 5 operands.
    private static final boolean WIDE_TILE = LANES == 16 || System.getProperty("os.arch", "").equals("aarch64");

    private VectorGemm() {}

    static void multiply(float[] a, int aAt, int rowStride, int step, int rows, int depth, float[] b, int bAt, float[] c, int cAt) {
        int row = 0;
        for (; row + 4 <= rows; row += 4) {
            for (int column = 0; column < PANEL; column += (WIDE_TILE ? 4 : 2) * LANES) {
                if (WIDE_TILE) {
                    fourByFour(a, aAt + row * rowStride, rowStride, step, depth, b, bAt + column, c, cAt + row * PANEL + column);
                } else {
                    fourByTwo(a, aAt + row * rowStride, rowStride, step, depth, b, bAt + column, c, cAt + row * PANEL + column);
                }
            }
        }
        for (; row < rows; row++) {
            for (int column = 0; column < PANEL; column += 4 * LANES) {
                oneByFour(a, aAt + row * rowStride, step, depth, b, bAt + column, c, cAt + row * PANEL + column);
            }
        }
    }

    private static void fourByFour(float[] a, int aAt, int rowStride, int step, int depth, float[] b, int bAt, float[] c, int at) {
        FloatVector c00 = load(c, at, 0, 0), c01 = load(c, at, 0, 1), c02 = load(c, at, 0, 2), c03 = load(c, at, 0, 3);
        FloatVector c10 = load(c, at, 1, 0), c11 = load(c, at, 1, 1), c12 = load(c, at, 1, 2), c13 = load(c, at, 1, 3);
        FloatVector c20 = load(c, at, 2, 0), c21 = load(c, at, 2, 1), c22 = load(c, at, 2, 2), c23 = load(c, at, 2, 3);
        FloatVector c30 = load(c, at, 3, 0), c31 = load(c, at, 3, 1), c32 = load(c, at, 3, 2), c33 = load(c, at, 3, 3);
        for (int k = 0; k < depth; k++) {
            FloatVector b0 = load(b, bAt, k, 0), b1 = load(b, bAt, k, 1), b2 = load(b, bAt, k, 2), b3 = load(b, bAt, k, 3);
            int i = aAt + k * step;
            FloatVector x = FloatVector.broadcast(FLOATS, a[i]);
            c00 = x.fma(b0, c00);
            c01 = x.fma(b1, c01);
            c02 = x.fma(b2, c02);
            c03 = x.fma(b3, c03);
            x = FloatVector.broadcast(FLOATS, a[i + rowStride]);
            c10 = x.fma(b0, c10);
            c11 = x.fma(b1, c11);
            c12 = x.fma(b2, c12);
            c13 = x.fma(b3, c13);
            x = FloatVector.broadcast(FLOATS, a[i + 2 * rowStride]);
            c20 = x.fma(b0, c20);
            c21 = x.fma(b1, c21);
            c22 = x.fma(b2, c22);
            c23 = x.fma(b3, c23);
            x = FloatVector.broadcast(FLOATS, a[i + 3 * rowStride]);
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

    private static void fourByTwo(float[] a, int aAt, int rowStride, int step, int depth, float[] b, int bAt, float[] c, int at) {
        FloatVector c00 = load(c, at, 0, 0), c01 = load(c, at, 0, 1), c10 = load(c, at, 1, 0), c11 = load(c, at, 1, 1);
        FloatVector c20 = load(c, at, 2, 0), c21 = load(c, at, 2, 1), c30 = load(c, at, 3, 0), c31 = load(c, at, 3, 1);
        for (int k = 0; k < depth; k++) {
            FloatVector b0 = load(b, bAt, k, 0), b1 = load(b, bAt, k, 1);
            int i = aAt + k * step;
            FloatVector x = FloatVector.broadcast(FLOATS, a[i]);
            c00 = x.fma(b0, c00);
            c01 = x.fma(b1, c01);
            x = FloatVector.broadcast(FLOATS, a[i + rowStride]);
            c10 = x.fma(b0, c10);
            c11 = x.fma(b1, c11);
            x = FloatVector.broadcast(FLOATS, a[i + 2 * rowStride]);
            c20 = x.fma(b0, c20);
            c21 = x.fma(b1, c21);
            x = FloatVector.broadcast(FLOATS, a[i + 3 * rowStride]);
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
        FloatVector c0 = load(c, at, 0, 0), c1 = load(c, at, 0, 1), c2 = load(c, at, 0, 2), c3 = load(c, at, 0, 3);
        for (int k = 0; k < depth; k++) {
            FloatVector x = FloatVector.broadcast(FLOATS, a[aAt + k * step]);
            c0 = x.fma(load(b, bAt, k, 0), c0);
            c1 = x.fma(load(b, bAt, k, 1), c1);
            c2 = x.fma(load(b, bAt, k, 2), c2);
            c3 = x.fma(load(b, bAt, k, 3), c3);
        }
        c0.intoArray(c, at);
        c1.intoArray(c, at + LANES);
        c2.intoArray(c, at + 2 * LANES);
        c3.intoArray(c, at + 3 * LANES);
    }

    private static FloatVector load(float[] panel, int at, int row, int vector) {
        return FloatVector.fromArray(FLOATS, panel, at + row * PANEL + vector * LANES);
    }
}
