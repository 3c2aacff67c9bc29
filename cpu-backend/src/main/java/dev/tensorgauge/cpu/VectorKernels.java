package dev.tensorgauge.cpu;

import static dev.tensorgauge.cpu.Species.FLOATS;
import static dev.tensorgauge.cpu.Species.LANES;
import static jdk.incubator.vector.FloatVector.fromArray;

import dev.tensorgauge.engine.backend.Encoding;
import dev.tensorgauge.engine.graph.Activation;
import jdk.incubator.vector.FloatVector;

/**
 * The kernels on the Vector API: the short ones here, and the rest in classes of their own.
 *
 * <p>No method of ours takes or returns a vector, though that means writing some expressions out more than once. The
 * JIT must inline the API's own methods but may decline to inline ours, in one JVM and not in the next, and a vector
 * that crosses a real call is allocated.
 */
final class VectorKernels implements Kernels {
    static int bits() {
        return FLOATS.vectorBitSize();
    }

    @Override
    public void fetch(float[] panel, int at, int rows, float[] lanes) {
        VectorGemm.fetch(panel, at, rows, lanes);
    }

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
        VectorGemm.multiply(a, aAt, rowStride, step, rows, depth, panel, panelAt, sums, sumsAt);
    }

    @Override
    public void multiplyEncoded(float[] x, int depth, Encoding encoding, int[] words, int at, float[] sums) {
        VectorCodes.multiply(x, depth, encoding, words, at, sums);
    }

    @Override
    public void expand(Encoding encoding, int[] words, int at, int depth, float[] panel, int panelAt) {
        VectorCodes.expand(encoding, words, at, depth, panel, panelAt);
    }

    @Override
    public void activate(Activation activation, float[] panel, int rows, float[] spare) {
        VectorCurves.activate(activation, panel, rows, spare);
    }

    @Override
    public void columnMaxima(float[] panel, int at, int rows, float[] maxima) {
        for (int i = 0; i < rows * PANEL; i += LANES) {
            FloatVector x = fromArray(FLOATS, panel, at + i);
            FloatVector most = fromArray(FLOATS, maxima, i & (PANEL - 1));
            most.blend(x, most.lt(x)).intoArray(maxima, i & (PANEL - 1));
        }
    }

    @Override
    public void exponentiate(float[] panel, int at, int rows, float[] shifts, float[] sums) {
        VectorCurves.exponentiate(panel, at, rows, shifts);
        addColumns(panel, at, rows, sums);
    }

    static void addColumns(float[] panel, int at, int rows, float[] sums) {
        for (int i = 0; i < rows * PANEL; i += LANES) {
            fromArray(FLOATS, sums, i & (PANEL - 1))
                    .add(fromArray(FLOATS, panel, at + i))
                    .intoArray(sums, i & (PANEL - 1));
        }
    }

    @Override
    public void scaleColumns(float[] panel, int rows, float[] factors) {
        for (int i = 0; i < rows * PANEL; i += LANES) {
            fromArray(FLOATS, panel, i)
                    .mul(fromArray(FLOATS, factors, i & (PANEL - 1)))
                    .intoArray(panel, i);
        }
    }

    @Override
    public void add(float[] a, int aAt, float[] b, int bAt, float[] out, int outAt, int count) {
        int i = 0;
        for (; i < FLOATS.loopBound(count); i += LANES) {
            fromArray(FLOATS, a, aAt + i).add(fromArray(FLOATS, b, bAt + i)).intoArray(out, outAt + i);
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
            sums = sums.add(fromArray(FLOATS, x, at + i));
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
            FloatVector centred = fromArray(FLOATS, x, at + i).sub(mean);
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
            fromArray(FLOATS, x, at + i)
                    .sub(mean)
                    .mul(factor)
                    .fma(fromArray(FLOATS, gain, i), fromArray(FLOATS, bias, i))
                    .intoArray(out, at + i);
        }
        ScalarKernels.normalizeFrom(i, x, at, mean, factor, gain, bias, out);
    }

    @Override
    public void rotate(float[] x, int at, int half, float[] table, int tableAt, float[] out) {
        int i = 0;
        for (; i < FLOATS.loopBound(half); i += LANES) {
            FloatVector cos = fromArray(FLOATS, table, tableAt + i);
            FloatVector sin = fromArray(FLOATS, table, tableAt + half + i);
            FloatVector first = fromArray(FLOATS, x, at + i);
            FloatVector second = fromArray(FLOATS, x, at + half + i);
            first.mul(cos).sub(second.mul(sin)).intoArray(out, at + i);
            second.mul(cos).add(first.mul(sin)).intoArray(out, at + half + i);
        }
        ScalarKernels.rotateFrom(i, x, at, half, table, tableAt, out);
    }
}
