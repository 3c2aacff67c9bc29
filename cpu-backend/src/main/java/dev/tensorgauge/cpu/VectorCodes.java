package dev.tensorgauge.cpu;

import static dev.tensorgauge.cpu.Kernels.PANEL;
import static dev.tensorgauge.cpu.PanelLayout.HALF_ROW;
import static dev.tensorgauge.cpu.PanelLayout.LINE;
import static dev.tensorgauge.cpu.Species.FLOATS;
import static dev.tensorgauge.cpu.Species.INTS;
import static dev.tensorgauge.cpu.Species.LANES;
import static dev.tensorgauge.engine.backend.Encoding.BLOCK;
import static jdk.incubator.vector.FloatVector.broadcast;
import static jdk.incubator.vector.FloatVector.fromArray;
import static jdk.incubator.vector.VectorOperators.ASHR;
import static jdk.incubator.vector.VectorOperators.I2F;
import static jdk.incubator.vector.VectorOperators.LSHL;

import dev.tensorgauge.engine.backend.Encoding;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.VectorOperators;

/**
 * Kernels on encoded panels, laid out as {@link PanelLayout} says. Codes widen to fp32 in registers: the Vector API has
 * no integer dot product that would beat that. A narrow vector takes a line in several strips.
 *
 * <p>A signed field is cut from a word by two shifts: up to drop what lies above it, and down to drop what lies below.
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
                    case INT4 -> int4Block(x, k, x[depth + k / BLOCK], words, at + strip, sums, strip);
                    case FP32 -> throw new AssertionError(encoding);
                }
            }
        }
    }

    private static void halfBlock(
            float[] x, int xAt, int[] words, int at, int shift, int mask, float factor, float[] sums, int strip) {
        FloatVector s0 = fromArray(FLOATS, sums, strip);
        FloatVector s1 = fromArray(FLOATS, sums, strip + LINE);
        FloatVector s2 = fromArray(FLOATS, sums, strip + 2 * LINE);
        FloatVector s3 = fromArray(FLOATS, sums, strip + 3 * LINE);
        for (int k = 0, one = Species.one; k < BLOCK; k += one) {
            FloatVector input = broadcast(FLOATS, x[xAt + k]);
            IntVector first = IntVector.fromArray(INTS, words, at + k * HALF_ROW);
            IntVector second = IntVector.fromArray(INTS, words, at + k * HALF_ROW + LINE);
            s0 = input.fma(
                    first.lanewise(LSHL, 16)
                            .lanewise(ASHR, shift)
                            .and(mask)
                            .reinterpretAsFloats()
                            .mul(factor),
                    s0);
            s1 = input.fma(
                    first.lanewise(ASHR, shift).and(mask).reinterpretAsFloats().mul(factor), s1);
            s2 = input.fma(
                    second.lanewise(LSHL, 16)
                            .lanewise(ASHR, shift)
                            .and(mask)
                            .reinterpretAsFloats()
                            .mul(factor),
                    s2);
            s3 = input.fma(
                    second.lanewise(ASHR, shift).and(mask).reinterpretAsFloats().mul(factor), s3);
        }
        s0.intoArray(sums, strip);
        s1.intoArray(sums, strip + LINE);
        s2.intoArray(sums, strip + 2 * LINE);
        s3.intoArray(sums, strip + 3 * LINE);
    }

    private static void int8Block(float[] x, int xAt, int[] words, int at, float[] sums, int strip) {
        FloatVector s0 = FloatVector.zero(FLOATS), s1 = s0, s2 = s0, s3 = s0;
        for (int k = 0, one = Species.one; k < BLOCK; k += one) {
            FloatVector input = broadcast(FLOATS, x[xAt + k]);
            IntVector line = IntVector.fromArray(INTS, words, at + HALF_ROW + k * LINE);
            s0 = input.fma(line.lanewise(LSHL, 24).lanewise(ASHR, 24).convert(I2F, 0), s0);
            s1 = input.fma(line.lanewise(LSHL, 16).lanewise(ASHR, 24).convert(I2F, 0), s1);
            s2 = input.fma(line.lanewise(LSHL, 8).lanewise(ASHR, 24).convert(I2F, 0), s2);
            s3 = input.fma(line.lanewise(ASHR, 24).convert(I2F, 0), s3);
        }
        IntVector first = IntVector.fromArray(INTS, words, at);
        IntVector second = IntVector.fromArray(INTS, words, at + LINE);
        s0.fma(first.lanewise(LSHL, 16).reinterpretAsFloats(), fromArray(FLOATS, sums, strip))
                .intoArray(sums, strip);
        s1.fma(first.and(BF16_MASK).reinterpretAsFloats(), fromArray(FLOATS, sums, strip + LINE))
                .intoArray(sums, strip + LINE);
        s2.fma(second.lanewise(LSHL, 16).reinterpretAsFloats(), fromArray(FLOATS, sums, strip + 2 * LINE))
                .intoArray(sums, strip + 2 * LINE);
        s3.fma(second.and(BF16_MASK).reinterpretAsFloats(), fromArray(FLOATS, sums, strip + 3 * LINE))
                .intoArray(sums, strip + 3 * LINE);
    }

    /**
     * Few of the CPU's ports can shift, and int4 would keep them all busy. So each field is masked where it lies, and
     * its place value and its offset come off the sums once for the block.
     */
    private static void int4Block(float[] x, int xAt, float xSum, int[] words, int at, float[] sums, int strip) {
        float offset = -PanelLayout.INT4_OFFSET * xSum;
        FloatVector s0 = FloatVector.zero(FLOATS), s1 = s0, s2 = s0, s3 = s0;
        for (int pair = 0, one = Species.one; pair < BLOCK / 2; pair += one) {
            FloatVector evenInput = broadcast(FLOATS, x[xAt + 2 * pair]);
            FloatVector oddInput = broadcast(FLOATS, x[xAt + 2 * pair + 1]);
            IntVector even = IntVector.fromArray(INTS, words, at + HALF_ROW + pair * LINE);
            IntVector odd = even.lanewise(ASHR, 16);
            s0 = oddInput.fma(
                    odd.and(0xf).convert(I2F, 0), evenInput.fma(even.and(0xf).convert(I2F, 0), s0));
            s1 = oddInput.fma(
                    odd.and(0xf0).convert(I2F, 0), evenInput.fma(even.and(0xf0).convert(I2F, 0), s1));
            s2 = oddInput.fma(
                    odd.and(0xf00).convert(I2F, 0),
                    evenInput.fma(even.and(0xf00).convert(I2F, 0), s2));
            s3 = oddInput.fma(
                    odd.and(0xf000).convert(I2F, 0),
                    evenInput.fma(even.and(0xf000).convert(I2F, 0), s3));
        }
        IntVector first = IntVector.fromArray(INTS, words, at);
        IntVector second = IntVector.fromArray(INTS, words, at + LINE);
        s0.add(offset)
                .fma(first.lanewise(LSHL, 16).reinterpretAsFloats(), fromArray(FLOATS, sums, strip))
                .intoArray(sums, strip);
        s1.fma(0x1p-4f, offset)
                .fma(first.and(BF16_MASK).reinterpretAsFloats(), fromArray(FLOATS, sums, strip + LINE))
                .intoArray(sums, strip + LINE);
        s2.fma(0x1p-8f, offset)
                .fma(second.lanewise(LSHL, 16).reinterpretAsFloats(), fromArray(FLOATS, sums, strip + 2 * LINE))
                .intoArray(sums, strip + 2 * LINE);
        s3.fma(0x1p-12f, offset)
                .fma(second.and(BF16_MASK).reinterpretAsFloats(), fromArray(FLOATS, sums, strip + 3 * LINE))
                .intoArray(sums, strip + 3 * LINE);
    }

    static void expand(Encoding encoding, int[] words, int at, int depth, float[] panel, int panelAt) {
        for (int k = 0; k < depth; k += BLOCK, at += PanelLayout.blockWords(encoding)) {
            for (int strip = 0; strip < LINE; strip += LANES) {
                int to = panelAt + k * PANEL + strip;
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
        for (int line = 0, one = Species.one; line < 2 * BLOCK; line += one) {
            IntVector pairs = IntVector.fromArray(INTS, words, at + line * LINE);
            pairs.lanewise(LSHL, 16)
                    .lanewise(ASHR, shift)
                    .and(mask)
                    .reinterpretAsFloats()
                    .mul(factor)
                    .intoArray(panel, to + line * 2 * LINE);
            pairs.lanewise(ASHR, shift)
                    .and(mask)
                    .reinterpretAsFloats()
                    .mul(factor)
                    .intoArray(panel, to + line * 2 * LINE + LINE);
        }
    }

    private static void expandCodes(int[] words, int at, int bits, float[] panel, int to) {
        IntVector first = IntVector.fromArray(INTS, words, at);
        IntVector second = IntVector.fromArray(INTS, words, at + LINE);
        FloatVector scale0 = first.lanewise(LSHL, 16).reinterpretAsFloats();
        FloatVector scale1 = first.and(BF16_MASK).reinterpretAsFloats();
        FloatVector scale2 = second.lanewise(LSHL, 16).reinterpretAsFloats();
        FloatVector scale3 = second.and(BF16_MASK).reinterpretAsFloats();
        int unused = Integer.SIZE - bits;
        // Flipping an int4 field's top bit takes its offset off, and leaves it signed as int8's are.
        int flip = bits == 4 ? 0x88888888 : 0;
        for (int k = 0, one = Species.one; k < BLOCK; k += one) {
            // Where this row's codes start, in bits from the start of a word's stream.
            int start = k * 4 * bits;
            IntVector line = IntVector.fromArray(INTS, words, at + HALF_ROW + (start >> 5) * LINE)
                    .lanewise(VectorOperators.XOR, flip);
            int left = unused - (start & 31);
            scale0.mul(line.lanewise(LSHL, left).lanewise(ASHR, unused).convert(I2F, 0))
                    .intoArray(panel, to + k * PANEL);
            scale1.mul(line.lanewise(LSHL, left - bits).lanewise(ASHR, unused).convert(I2F, 0))
                    .intoArray(panel, to + k * PANEL + LINE);
            scale2.mul(line.lanewise(LSHL, left - 2 * bits)
                            .lanewise(ASHR, unused)
                            .convert(I2F, 0))
                    .intoArray(panel, to + k * PANEL + 2 * LINE);
            scale3.mul(line.lanewise(LSHL, left - 3 * bits)
                            .lanewise(ASHR, unused)
                            .convert(I2F, 0))
                    .intoArray(panel, to + k * PANEL + 3 * LINE);
        }
    }
}
