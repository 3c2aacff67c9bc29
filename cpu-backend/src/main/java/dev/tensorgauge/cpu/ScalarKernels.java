package dev.tensorgauge.cpu;

import dev.tensorgauge.engine.backend.Encoding;
import dev.tensorgauge.engine.graph.Activation;

/**
 * The kernels as plain loops, for a JVM where vectors are missing or slow. They avoid fma, which may be emulated there.
 */
final class ScalarKernels implements Kernels {
    @Override
    public void multiply(
            float[] a,
            int aAt,
            int rowStride,
            int step,
            int rows,
            int depth,
            float[] panel,
            int panelAt,
            float[] sums,
            int sumsAt) {
        for (int row = 0; row < rows; row++) {
            for (int column = 0; column < PANEL; column += 8) {
                eightColumns(
                        a,
                        aAt + row * rowStride,
                        step,
                        depth,
                        panel,
                        panelAt + column,
                        sums,
                        sumsAt + row * PANEL + column);
            }
        }
    }

    /** Eight sums in registers hide the latency of an addition. */
    private static void eightColumns(
            float[] a, int aAt, int step, int depth, float[] panel, int panelAt, float[] sums, int at) {
        float s0 = sums[at], s1 = sums[at + 1], s2 = sums[at + 2], s3 = sums[at + 3];
        float s4 = sums[at + 4], s5 = sums[at + 5], s6 = sums[at + 6], s7 = sums[at + 7];
        for (int k = 0; k < depth; k++) {
            float x = a[aAt + k * step];
            int b = panelAt + k * PANEL;
            s0 += x * panel[b];
            s1 += x * panel[b + 1];
            s2 += x * panel[b + 2];
            s3 += x * panel[b + 3];
            s4 += x * panel[b + 4];
            s5 += x * panel[b + 5];
            s6 += x * panel[b + 6];
            s7 += x * panel[b + 7];
        }
        sums[at] = s0;
        sums[at + 1] = s1;
        sums[at + 2] = s2;
        sums[at + 3] = s3;
        sums[at + 4] = s4;
        sums[at + 5] = s5;
        sums[at + 6] = s6;
        sums[at + 7] = s7;
    }

    @Override
    public void multiplyEncoded(float[] x, int depth, Encoding encoding, int[] words, int at, float[] sums) {
        for (int k = 0; k < depth; k++) {
            int blockAt = at + k / Encoding.BLOCK * PanelLayout.blockWords(encoding);
            for (int column = 0; column < PANEL; column++) {
                sums[column] += x[k] * PanelLayout.value(encoding, words, blockAt, k % Encoding.BLOCK, column);
            }
        }
    }

    @Override
    public void expand(Encoding encoding, int[] words, int at, int depth, float[] panel, int panelAt) {
        for (int k = 0; k < depth; k++) {
            int blockAt = at + k / Encoding.BLOCK * PanelLayout.blockWords(encoding);
            for (int column = 0; column < PANEL; column++) {
                panel[panelAt + k * PANEL + column] =
                        PanelLayout.value(encoding, words, blockAt, k % Encoding.BLOCK, column);
            }
        }
    }

    @Override
    public void activate(Activation activation, float[] panel, int rows, float[] spare) {
        for (int i = 0; i < rows * PANEL; i++) {
            panel[i] = Curves.value(activation, panel[i]);
        }
    }

    @Override
    public void columnMaxima(float[] panel, int at, int rows, float[] maxima) {
        for (int i = 0; i < rows * PANEL; i++) {
            maxima[i % PANEL] = Math.max(maxima[i % PANEL], panel[at + i]);
        }
    }

    @Override
    public void exponentiate(float[] panel, int at, int rows, float[] shifts, float[] sums) {
        for (int i = 0; i < rows * PANEL; i++) {
            panel[at + i] = (float) Math.exp(panel[at + i] - shifts[i % PANEL]);
            sums[i % PANEL] += panel[at + i];
        }
    }

    @Override
    public void scaleColumns(float[] panel, int rows, float[] factors) {
        for (int i = 0; i < rows * PANEL; i++) {
            panel[i] *= factors[i % PANEL];
        }
    }

    @Override
    public void add(float[] a, int aAt, float[] b, int bAt, float[] out, int outAt, int count) {
        for (int i = 0; i < count; i++) {
            out[outAt + i] = a[aAt + i] + b[bAt + i];
        }
    }

    @Override
    public float sum(float[] x, int at, int count, float[] lanes) {
        double sum = 0;
        for (int i = at; i < at + count; i++) {
            sum += x[i];
        }
        return (float) sum;
    }

    @Override
    public float sumOfSquares(float[] x, int at, int count, float mean, float[] lanes) {
        double sum = 0;
        for (int i = at; i < at + count; i++) {
            sum += (x[i] - mean) * (x[i] - mean);
        }
        return (float) sum;
    }

    @Override
    public void normalize(float[] x, int at, float mean, float factor, float[] gain, float[] bias, float[] out) {
        normalizeFrom(0, x, at, mean, factor, gain, bias, out);
    }

    static void normalizeFrom(
            int first, float[] x, int at, float mean, float factor, float[] gain, float[] bias, float[] out) {
        for (int i = first; i < gain.length; i++) {
            out[at + i] = (x[at + i] - mean) * factor * gain[i] + bias[i];
        }
    }

    @Override
    public void rotate(float[] x, int at, int half, float[] table, int tableAt, float[] out) {
        rotateFrom(0, x, at, half, table, tableAt, out);
    }

    static void rotateFrom(int first, float[] x, int at, int half, float[] table, int tableAt, float[] out) {
        for (int i = first; i < half; i++) {
            float cos = table[tableAt + i];
            float sin = table[tableAt + half + i];
            out[at + i] = x[at + i] * cos - x[at + half + i] * sin;
            out[at + half + i] = x[at + half + i] * cos + x[at + i] * sin;
        }
    }
}
