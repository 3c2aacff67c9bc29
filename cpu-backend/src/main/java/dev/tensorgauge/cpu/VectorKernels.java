package dev.tensorgauge.cpu;

import dev.tensorgauge.engine.backend.Encoding;
import dev.tensorgauge.engine.graph.Activation;
import jdk.incubator.vector.FloatVector;
import static dev.tensorgauge.cpu.Species.FLOATS;
import static dev.tensorgauge.cpu.Species.LANES;

/** The kernels on the Vector API: the short ones here, and the rest in classes of their own. */
final class VectorKernels implements Kernels {
    static int bits() {
        return FLOATS.vectorBitSize();
    }

    @Override
    public void multiply(float[] a, int aAt, int rowStride, int step, int rows, int depth, float[] panel, int panelAt, float[] sums, int sumsAt) {
        VectorGemm.multiply(a, aAt, rowStride, step, rows, depth, panel, panelAt, sums, sumsAt);
    }

    @Override
    public void multiplyEncoded(float[] x, int depth, Encoding encoding, int[] words, int at, float[] sums) {
        VectorCodes.multiply(x, depth, encoding, words, at, sums);
    }

    @Override
    public void expand(Encoding encoding, int[] words, int at, int depth, float[] panel) {
        VectorCodes.expand(encoding, words, at, depth, panel);
    }

    @Override
    public void activate(Activation activation, float[] panel, int rows, float[] spare) {
        VectorCurves.activate(activation, panel, rows, spare);
    }

    @Override
    public void columnMaxima(float[] panel, int rows, float[] maxima) {
        for (int i = 0; i < rows * PANEL; i += LANES) {
            FloatVector x = load(panel, i);
            FloatVector most = load(maxima, i & (PANEL - 1));
            most.blend(x, most.lt(x)).intoArray(maxima, i & (PANEL - 1));
        }
    }

    @Override
    public void exponentiate(float[] panel, int rows, float[] shifts, float[] sums) {
        VectorCurves.exponentiate(panel, rows, shifts);
        addColumns(panel, rows, sums);
    }

    private static void addColumns(float[] panel, int rows, float[] sums) {
        for (int i = 0; i < rows * PANEL; i += LANES) {
            load(sums, i & (PANEL - 1)).add(load(panel, i)).intoArray(sums, i & (PANEL - 1));
        }
    }

    @Override
    public void scaleColumns(float[] panel, int rows, float[] factors) {
        for (int i = 0; i < rows * PANEL; i += LANES) {
            load(panel, i).mul(load(factors, i & (PANEL - 1))).intoArray(panel, i);
        }
    }

    @Override
    public void add(float[] a, int aAt, float[] b, int bAt, float[] out, int outAt, int count) {
        int i = 0;
        for (; i < FLOATS.loopBound(count); i += LANES) {
            load(a, aAt + i).add(load(b, bAt + i)).intoArray(out, outAt + i);
        }
        for (; i < count; i++) {
            out[outAt + i] = a[aAt + i] + b[bAt + i];
        }
    }

    @Override
    public float sum(float[] x, int at, int count, float[] lanes) {
        FloatVector sums = FloatVector.zero(FLOATS);
        int i = 0;
        for (; i < FLOATS.loopBound(count); i += LANES) {
            sums = sums.add(load(x, at + i));
        }
        sums.intoArray(lanes, 0);
        for (; i < count; i++) {
            lanes[0] += x[at + i];
        }
        return total(lanes);
    }

    @Override
    public float sumOfSquares(float[] x, int at, int count, float mean, float[] lanes) {
        FloatVector sums = FloatVector.zero(FLOATS);
        int i = 0;
        for (; i < FLOATS.loopBound(count); i += LANES) {
            FloatVector centred = load(x, at + i).sub(mean);
            sums = centred.fma(centred, sums);
        }
        sums.intoArray(lanes, 0);
        for (; i < count; i++) {
            lanes[0] += (x[at + i] - mean) * (x[at + i] - mean);
        }
        return total(lanes);
    }

    /** In place of reduceLanes, which adds in one order when interpreted and in another once compiled. */
    private static float total(float[] lanes) {
        float total = 0;
        for (int lane = 0; lane < LANES; lane++) {
            total += lanes[lane];
        }
        return total;
    }

    @Override
    public void normalize(float[] x, int at, float mean, float factor, float[] gain, float[] bias, float[] out) {
        int i = 0;
        for (; i < FLOATS.loopBound(gain.length); i += LANES) {
            load(x, at + i).sub(mean).mul(factor).fma(load(gain, i), load(bias, i)).intoArray(out, at + i);
        }
        ScalarKernels.normalizeFrom(i, x, at, mean, factor, gain, bias, out);
    }

    @Override
    public void rotate(float[] x, int at, int half, float[] table, int tableAt, float[] out) {
        int i = 0;
        for (; i < FLOATS.loopBound(half); i += LANES) {
            FloatVector cos = load(table, tableAt + i), sin = load(table, tableAt + half + i);
            FloatVector first = load(x, at + i), second = load(x, at + half + i);
            first.mul(cos).sub(second.mul(sin)).intoArray(out, at + i);
            second.mul(cos).add(first.mul(sin)).intoArray(out, at + half + i);
        }
        ScalarKernels.rotateFrom(i, x, at, half, table, tableAt, out);
    }

    private static FloatVector load(float[] values, int at) {
        return FloatVector.fromArray(FLOATS, values, at);
    }
}
