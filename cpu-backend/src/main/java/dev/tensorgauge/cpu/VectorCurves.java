package dev.tensorgauge.cpu;

import static dev.tensorgauge.cpu.Kernels.PANEL;
import static dev.tensorgauge.cpu.Species.FLOATS;
import static dev.tensorgauge.cpu.Species.LANES;
import static jdk.incubator.vector.FloatVector.broadcast;
import static jdk.incubator.vector.FloatVector.fromArray;

import dev.tensorgauge.engine.graph.Activation;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorOperators;

/**
 * Activations and the exponential, as polynomials: the Vector API's own EXP and TANH give other bits once compiled than
 * when interpreted. Bounds are a compare and a blend, since Java's min and max take several instructions for NaN's
 * sake.
 */
final class VectorCurves {
    // Below this, exp counts as 0, which keeps the products that follow clear of subnormals; some CPUs are slow on
    // those.
    private static final float EXP_FLOOR = -80;
    private static final float LOG2_E = 1.442695f;

    // ln 2 in two parts, of which the first has so few bits that its multiples are exact.
    private static final float LN2_HIGH = 355f / 512;
    private static final float LN2_LOW = (float) (Math.log(2) - LN2_HIGH);

    // Adding this rounds to a whole number, and leaves it, plus fp32's exponent bias, in the lowest bits.
    private static final float ROUNDER = 0x1.8p23f + 127;

    // exp(r) = 1 + r + E2 r^2 + ... + E5 r^5 for |r| up to ln 2 / 2, fitted to a relative error of 1.2e-7.
    private static final float E2 = 0.49999142f, E3 = 0.16666886f, E4 = 0.04189862f, E5 = 0.008333847f;

    private static final float[] ZEROS = new float[PANEL];

    private VectorCurves() {}

    static void activate(Activation activation, float[] panel, int rows, float[] spare) {
        switch (activation) {
            case NONE -> {}
            case RELU -> relu(panel, rows * PANEL);
            case GELU -> gelu(panel, rows * PANEL);
            case GELU_TANH -> gate(panel, rows, Curves.TANH_LINEAR, Curves.TANH_CUBIC, spare);
            case SILU -> gate(panel, rows, 1, 0, spare);
            case TANH -> tanh(panel, rows * PANEL);
        }
    }

    /** One value at a time, since only a head takes it, on one row for each sequence. */
    private static void tanh(float[] values, int count) {
        for (int i = 0; i < count; i++) {
            values[i] = Curves.value(Activation.TANH, values[i]);
        }
    }

    private static void relu(float[] values, int count) {
        for (int i = 0; i < count; i += LANES) {
            FloatVector x = fromArray(FLOATS, values, i);
            x.blend(0f, x.lt(0f)).intoArray(values, i);
        }
    }

    static void gelu(float[] values, int count) {
        for (int i = 0; i < count; i += LANES) {
            FloatVector x = fromArray(FLOATS, values, i);
            FloatVector t = x.mul(x);
            FloatVector p = t.fma(Curves.P5, Curves.P4)
                    .fma(t, broadcast(FLOATS, Curves.P3))
                    .fma(t, broadcast(FLOATS, Curves.P2))
                    .fma(t, broadcast(FLOATS, Curves.P1))
                    .fma(t, broadcast(FLOATS, Curves.P0));
            FloatVector q = t.fma(Curves.Q5, Curves.Q4)
                    .fma(t, broadcast(FLOATS, Curves.Q3))
                    .fma(t, broadcast(FLOATS, Curves.Q2))
                    .fma(t, broadcast(FLOATS, Curves.Q1))
                    .fma(t, broadcast(FLOATS, 1));
            x.fma(p.div(q), broadcast(FLOATS, 0.5f))
                    .blend(0f, x.lt(-Curves.NORMAL_REACH))
                    .blend(1f, x.compare(VectorOperators.GT, Curves.NORMAL_REACH))
                    .mul(x)
                    .intoArray(values, i);
        }
    }

    /**
     * x sigmoid(x (linear + cubic x^2)), in three short sweeps that each stay well inside the JIT's inlining budget.
     */
    private static void gate(float[] panel, int rows, float linear, float cubic, float[] spare) {
        negatedArguments(panel, rows * PANEL, linear, cubic, spare);
        exponentiate(spare, 0, rows, ZEROS);
        divideByOnePlus(panel, rows * PANEL, spare);
    }

    static void negatedArguments(float[] values, int count, float linear, float cubic, float[] out) {
        for (int i = 0; i < count; i += LANES) {
            FloatVector x = fromArray(FLOATS, values, i);
            FloatVector argument =
                    x.mul(-cubic).fma(x, broadcast(FLOATS, -linear)).mul(x);
            argument.blend(-EXP_FLOOR, argument.compare(VectorOperators.GT, -EXP_FLOOR))
                    .intoArray(out, i);
        }
    }

    static void divideByOnePlus(float[] values, int count, float[] terms) {
        for (int i = 0; i < count; i += LANES) {
            fromArray(FLOATS, values, i).div(fromArray(FLOATS, terms, i).add(1)).intoArray(values, i);
        }
    }

    /** exp(x) = 2^n exp(r), for the whole number n that makes r = x - n ln 2 smallest. */
    static void exponentiate(float[] panel, int at, int rows, float[] shifts) {
        for (int i = 0; i < rows * PANEL; i += LANES) {
            FloatVector x = fromArray(FLOATS, panel, at + i).sub(fromArray(FLOATS, shifts, i & (PANEL - 1)));
            FloatVector rounded = x.fma(LOG2_E, ROUNDER);
            FloatVector n = rounded.sub(ROUNDER);
            FloatVector r = n.fma(broadcast(FLOATS, -LN2_LOW), n.fma(broadcast(FLOATS, -LN2_HIGH), x));
            FloatVector power = rounded.reinterpretAsInts()
                    .lanewise(VectorOperators.LSHL, 23)
                    .reinterpretAsFloats();
            r.fma(E5, E4)
                    .fma(r, broadcast(FLOATS, E3))
                    .fma(r, broadcast(FLOATS, E2))
                    .fma(r, broadcast(FLOATS, 1))
                    .fma(r, broadcast(FLOATS, 1))
                    .mul(power)
                    .blend(0f, x.lt(EXP_FLOOR))
                    .intoArray(panel, at + i);
        }
    }
}
