package dev.tensorgauge.cpu;

import dev.tensorgauge.engine.backend.EncodedMatrix;
import dev.tensorgauge.engine.backend.Encoding;
import dev.tensorgauge.engine.graph.Weight;
import java.lang.foreign.MemorySegment;
import java.util.Objects;

/** A weight matrix, transposed into panels of 64 outputs and padded with zeros, in its own encoding. */
final class PackedMatrix implements HeldMatrix {
    private static final int PANEL = Kernels.PANEL;
    private static final int BLOCK = Encoding.BLOCK;

    final Encoding encoding;
    final int outputs;
    final int depth;

    /** Panels in fp32; empty in any other encoding. */
    final float[] floats;

    /** Panels as {@link PanelLayout} has them; empty in fp32. */
    final int[] words;

    /** Whether a row that is multiplied by itself is first made a {@link RoundedRow}. */
    final boolean roundsLoneRows;

    final Placement placement;

    private final int panelLength;

    PackedMatrix(Weight weight, EncodedMatrix source, boolean mayRoundInputs) {
        roundsLoneRows = mayRoundInputs && source.encoding() == Encoding.INT4;
        encoding = source.encoding();
        outputs = source.rows();
        depth = source.columns();
        boolean plain = encoding == Encoding.FP32;
        panelLength = plain ? depth * PANEL : Math.ceilDiv(depth, BLOCK) * PanelLayout.blockWords(encoding);
        int length = arrayLength(weight, encoding, (long) panelLength * panels());
        floats = new float[plain ? length : 0];
        words = new int[plain ? 0 : length];
        placement = new Placement(plain ? MemorySegment.ofArray(floats) : MemorySegment.ofArray(words));
        if (plain) {
            packFloats(source.reader());
        } else {
            packCodes(weight, source.reader());
        }
    }

    /** Of the array for so many words of panels. */
    static int arrayLength(Weight weight, Encoding encoding, long panelWords) {
        if (CacheLines.SPARE + panelWords > Integer.MAX_VALUE - 8) {
            throw new IllegalArgumentException("tensor " + weight + " needs over 8 GB in " + encoding
                    + ", the most for one matrix; use a narrower precision");
        }
        return (int) (CacheLines.SPARE + panelWords);
    }

    /** Takes a cache line's worth of outputs at a time, so that each line of a panel is written once. */
    private void packFloats(EncodedMatrix.Reader reader) {
        float[] strip = new float[PanelLayout.LINE * depth];
        for (int first = 0; first < outputs; first += PanelLayout.LINE) {
            int count = Math.min(PanelLayout.LINE, outputs - first);
            for (int i = 0; i < count; i++) {
                reader.values(first + i, strip, i * depth);
            }
            Panels.transposeIn(strip, 0, depth, count, depth, 1, floats, at(first / PANEL, 0) + first % PANEL);
        }
    }

    private void packCodes(Weight weight, EncodedMatrix.Reader reader) {
        int[] wordOf = new int[BLOCK];
        int[] shiftOf = new int[BLOCK];
        for (int output = 0; output < outputs; output++) {
            int column = output % PANEL;
            for (int row = 0; row < BLOCK; row++) {
                wordOf[row] = PanelLayout.word(encoding, row, column);
                shiftOf[row] = PanelLayout.shift(encoding, row, column);
            }
            int[] codes = reader.codes(output);
            short[] scales = reader.scales(output);
            if (encoding == Encoding.FP16) {
                requireFinite(weight, codes);
            }
            for (int first = 0; first < depth; first += BLOCK) {
                int blockAt = at(output / PANEL, first);
                packBlock(codes, first, blockAt, wordOf, shiftOf);
                if (encoding.hasScales()) {
                    words[blockAt + PanelLayout.word(Encoding.BF16, 0, column)] |=
                            (scales[first / BLOCK] & 0xffff) << PanelLayout.shift(Encoding.BF16, 0, column);
                }
            }
        }
    }

    private void packBlock(int[] codes, int first, int blockAt, int[] wordOf, int[] shiftOf) {
        for (int row = 0; row < Math.min(BLOCK, depth - first); row++) {
            words[blockAt + wordOf[row]] |= PanelLayout.field(encoding, codes[first + row]) << shiftOf[row];
        }
    }

    /** The kernels widen fp16 by shifts, which would turn an infinity or a NaN into an ordinary number. */
    private static void requireFinite(Weight weight, int[] halves) {
        for (int half : halves) {
            if ((half & 0x7c00) == 0x7c00) {
                throw new IllegalArgumentException("tensor " + weight.name() + " holds "
                        + Float.float16ToFloat((short) half) + "; check the checkpoint");
            }
        }
    }

    int panels() {
        return Math.ceilDiv(outputs, PANEL);
    }

    /** Where a panel's row starts; in an encoded panel, where the row's block does. */
    int at(int panel, int row) {
        return placement.lead()
                + panel * panelLength
                + (encoding == Encoding.FP32 ? row * PANEL : row / BLOCK * PanelLayout.blockWords(encoding));
    }

    @Override
    public void copyRow(int output, float[] into, int intoAt) {
        int panel = Objects.checkIndex(output, outputs) / PANEL;
        for (int row = 0; row < depth; row++) {
            into[intoAt + row] = encoding == Encoding.FP32
                    ? floats[at(panel, row) + output % PANEL]
                    : PanelLayout.value(encoding, words, at(panel, row), row % BLOCK, output % PANEL);
        }
    }

    @Override
    public long bytes() {
        return (long) Float.BYTES * (floats.length + words.length);
    }
}
