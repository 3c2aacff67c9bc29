package dev.tensorgauge.cpu;

import dev.tensorgauge.engine.backend.Encoding;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.IntVector;
import static dev.tensorgauge.cpu.Kernels.PANEL;
import static dev.tensorgauge.cpu.PanelLayout.HALF_ROW;
import static dev.tensorgauge.cpu.PanelLayout.LINE;
import static dev.tensorgauge.cpu.Species.FLOATS;
import static dev.tensorgauge.cpu.Species.INTS;
import static dev.tensorgauge.cpu.Species.LANES;
import static dev.tensorgauge.engine.backend.Encoding.BLOCK;
import static jdk.incubator.vector.VectorOperators.ASHR;
import static jdk.incubator.vector.VectorOperators.I2F;
import static jdk.incubator.vector.VectorOperators.LSHL;

/**
 * Kernels on encoded panels, laid out as {@link PanelLayout} says. Codes widen to fp32 in registers: the Vector API has
 * no integer dot product that would beat that. A narrow vector takes a line in several strips.
 */
final class VectorCodes {
    // An fp16 in the top of a word, shifted down three bits and masked, is an fp32 that is too small by 2^112.
    private static final int FP16_SHIFT = 3;
    private static final int FP16_MASK = 0x8fffe000;
    private static final float FP16_FACTOR = 0x1p112f;
    private static final int BF16_MASK = 0xffff0000;

    private VectorCodes() {}

    static void multiply(float[] x, int depth, Encoding encoding, int[] words, int at, float[] sums) {
        for (int k = 0; k < depth; k += BLOCK, at += PanelLayout.blockWords(encoding)) {
            for (int strip = 0; strip < LINE; strip += LANES) {
                switch (encoding) {
                    case FP16 -> halfBlock(x, k, words, at + strip, FP16_SHIFT, FP16_MASK, FP16_FACTOR, sums, strip);
                    case BF16 -> halfBlock(x, k, words, at + strip, 0, BF16_MASK, 1, sums, strip);
                    case INT8 -> int8Block(x, k, words, at + strip, sums, strip);
                    case INT4 -> int4Block(x, k, words, at + strip, sums, strip);
                    case FP32 -> throw new AssertionError(encoding);
                }
            }
        }
    }

    private static void halfBlock(float[] x, int xAt, int[] words, int at, int shift, int mask, float factor, float[] sums, int strip) {
        FloatVector s0 = floats(sums, strip), s1 = floats(sums, strip + LINE), s2 = floats(sums, strip + 2 * LINE), s3 = floats(sums, strip + 3 * LINE);
        for (int k = 0; k < BLOCK; k++) {
            FloatVector input = FloatVector.broadcast(FLOATS, x[xAt + k]);
            IntVector first = ints(words, at + k * HALF_ROW);
            IntVector second = ints(words, at + k * HALF_ROW + LINE);
            s0 = input.fma(half(first.lanewise(LSHL, 16), shift, mask, factor), s0);
            s1 = input.fma(half(first, shift, mask, factor), s1);
            s2 = input.fma(half(second.lanewise(LSHL, 16), shift, mask, factor), s2);
            s3 = input.fma(half(second, shift, mask, factor), s3);
        }
        s0.intoArray(sums, strip);
        s1.intoArray(sums, strip + LINE);
        s2.intoArray(sums, strip + 2 * LINE);
        s3.intoArray(sums, strip + 3 * LINE);
    }

    private static void int8Block(float[] x, int xAt, int[] words, int at, float[] sums, int strip) {
        FloatVector s0 = FloatVector.zero(FLOATS), s1 = s0, s2 = s0, s3 = s0;
        for (int k = 0; k < BLOCK; k++) {
            FloatVector input = FloatVector.broadcast(FLOATS, x[xAt + k]);
            IntVector line = ints(words, at + HALF_ROW + k * LINE);
            s0 = input.fma(code(line, 24, 24), s0);
            s1 = input.fma(code(line, 16, 24), s1);
            s2 = input.fma(code(line, 8, 24), s2);
            s3 = input.fma(code(line, 0, 24), s3);
        }
        s0.fma(scale(words, at, 16), floats(sums, strip)).intoArray(sums, strip);
        s1.fma(scale(words, at, 0), floats(sums, strip + LINE)).intoArray(sums, strip + LINE);
        s2.fma(scale(words, at + LINE, 16), floats(sums, strip + 2 * LINE)).intoArray(sums, strip + 2 * LINE);
        s3.fma(scale(words, at + LINE, 0), floats(sums, strip + 3 * LINE)).intoArray(sums, strip + 3 * LINE);
    }

    private static void int4Block(float[] x, int xAt, int[] words, int at, float[] sums, int strip) {
        FloatVector s0 = FloatVector.zero(FLOATS), s1 = s0, s2 = s0, s3 = s0;
        for (int pair = 0; pair < BLOCK / 2; pair++) {
            FloatVector even = FloatVector.broadcast(FLOATS, x[xAt + 2 * pair]);
            FloatVector odd = FloatVector.broadcast(FLOATS, x[xAt + 2 * pair + 1]);
            IntVector line = ints(words, at + HALF_ROW + pair * LINE);
            s0 = odd.fma(code(line, 12, 28), even.fma(code(line, 28, 28), s0));
            s1 = odd.fma(code(line, 8, 28), even.fma(code(line, 24, 28), s1));
            s2 = odd.fma(code(line, 4, 28), even.fma(code(line, 20, 28), s2));
            s3 = odd.fma(code(line, 0, 28), even.fma(code(line, 16, 28), s3));
        }
        s0.fma(scale(words, at, 16), floats(sums, strip)).intoArray(sums, strip);
        s1.fma(scale(words, at, 0), floats(sums, strip + LINE)).intoArray(sums, strip + LINE);
        s2.fma(scale(words, at + LINE, 16), floats(sums, strip + 2 * LINE)).intoArray(sums, strip + 2 * LINE);
        s3.fma(scale(words, at + LINE, 0), floats(sums, strip + 3 * LINE)).intoArray(sums, strip + 3 * LINE);
    }

    static void expand(Encoding encoding, int[] words, int at, int depth, float[] panel) {
        for (int k = 0; k < depth; k += BLOCK, at += PanelLayout.blockWords(encoding)) {
            for (int strip = 0; strip < LINE; strip += LANES) {
                int to = k * PANEL + strip;
                switch (encoding) {
                    case FP16 -> expandHalves(words, at + strip, FP16_SHIFT, FP16_MASK, FP16_FACTOR, panel, to);
                    case BF16 -> expandHalves(words, at + strip, 0, BF16_MASK, 1, panel, to);
                    case INT8, INT4 -> expandCodes(words, at + strip, encoding.bits(), panel, to);
                    case FP32 -> throw new AssertionError(encoding);
                }
            }
        }
    }

    private static void expandHalves(int[] words, int at, int shift, int mask, float factor, float[] panel, int to) {
        for (int line = 0; line < 2 * BLOCK; line++) {
            IntVector pairs = ints(words, at + line * LINE);
            half(pairs.lanewise(LSHL, 16), shift, mask, factor).intoArray(panel, to + line * 2 * LINE);
            half(pairs, shift, mask, factor).intoArray(panel, to + line * 2 * LINE + LINE);
        }
    }

    private static void expandCodes(int[] words, int at, int bits, float[] panel, int to) {
        FloatVector scale0 = scale(words, at, 16), scale1 = scale(words, at, 0), scale2 = scale(words, at + LINE, 16), scale3 = scale(words, at + LINE, 0);
        int unused = Integer.SIZE - bits;
        for (int k = 0; k < BLOCK; k++) {
            // Where this row's codes start, in bits from the start of a word's stream.
            int start = k * 4 * bits;
            IntVector line = ints(words, at + HALF_ROW + (start >> 5) * LINE);
            int left = unused - (start & 31);
            code(line, left, unused).mul(scale0).intoArray(panel, to + k * PANEL);
            code(line, left - bits, unused).mul(scale1).intoArray(panel, to + k * PANEL + LINE);
            code(line, left - 2 * bits, unused).mul(scale2).intoArray(panel, to + k * PANEL + 2 * LINE);
            code(line, left - 3 * bits, unused).mul(scale3).intoArray(panel, to + k * PANEL + 3 * LINE);
        }
    }

    /** The 16-bit float in the top of each word. */
    private static FloatVector half(IntVector words, int shift, int mask, float factor) {
        return words.lanewise(ASHR, shift).and(mask).reinterpretAsFloats().mul(factor);
    }

    /** A signed field of each word: shifting up drops what is above it, and shifting down what is below. */
    private static FloatVector code(IntVector words, int up, int down) {
        return (FloatVector) words.lanewise(LSHL, up).lanewise(ASHR, down).convert(I2F, 0);
    }

    private static FloatVector scale(int[] words, int at, int up) {
        return ints(words, at).lanewise(LSHL, up).and(BF16_MASK).reinterpretAsFloats();
    }

    private static IntVector ints(int[] words, int at) {
        return IntVector.fromArray(INTS, words, at);
    }

    private static FloatVector floats(float[] values, int at) {
        return FloatVector.fromArray(FLOATS, values, at);
    }
}
