package dev.tensorgauge.cpu;

import static dev.tensorgauge.cpu.IntegerKernels.SCALE_WORDS;
import static dev.tensorgauge.cpu.IntegerKernels.STRIP;
import static dev.tensorgauge.cpu.IntegerKernels.STRIPS;
import static dev.tensorgauge.cpu.IntegerKernels.WEIGHT_OFFSET;
import static dev.tensorgauge.cpu.IntegerKernels.WEIGHT_WORDS;

import dev.tensorgauge.engine.backend.EncodedMatrix;
import dev.tensorgauge.engine.backend.Encoding;
import dev.tensorgauge.engine.backend.IntegerBounds;
import dev.tensorgauge.engine.graph.Weight;
import java.lang.foreign.MemorySegment;
import java.util.Objects;

/** A weight matrix in the panels that {@link IntegerKernels} multiply by. */
final class IntegerMatrix implements HeldMatrix {
    private static final int BLOCK = Encoding.BLOCK;

    final int outputs;
    final int depth;
    final int blocks;
    final int[] words;
    final Placement placement;

    IntegerMatrix(Weight weight, EncodedMatrix source) {
        outputs = source.rows();
        depth = source.columns();
        blocks = Math.ceilDiv(depth, BLOCK);
        words = new int
                [PackedMatrix.arrayLength(weight, source.encoding(), (long) panels() * STRIPS * blocks * WEIGHT_WORDS)];
        placement = new Placement(MemorySegment.ofArray(words));
        EncodedMatrix.Reader reader = source.reader();
        for (int output = 0; output < outputs; output++) {
            int[] codes = reader.codes(output);
            short[] scales = reader.scales(output);
            for (int block = 0; block < blocks; block++) {
                if (!IntegerBounds.allow(codes, block * BLOCK, Math.min(depth, (block + 1) * BLOCK))) {
                    throw new IllegalArgumentException("tensor " + weight.name() + " has codes in row " + output
                            + " that are too large for w8a8; quantize the model again");
                }
                pack(codes, scales[block], output, block);
            }
        }
    }

    /** What pads a short block is never seen, since the inputs there are zeros. */
    private void pack(int[] codes, short scale, int output, int block) {
        int at = blockAt(output, block);
        int column = output % STRIP;
        words[at + column / 2] |= (scale & 0xffff) << (column % 2 * 16);
        for (int i = 0; i < Math.min(BLOCK, depth - block * BLOCK); i++) {
            words[at + SCALE_WORDS + i / 4 * STRIP + column] |=
                    (codes[block * BLOCK + i] + WEIGHT_OFFSET) << (i % 4 * 8);
        }
    }

    int panels() {
        return Math.ceilDiv(outputs, Kernels.PANEL);
    }

    int panelAt(int panel) {
        return blockAt(panel * Kernels.PANEL, 0);
    }

    private int blockAt(int output, int block) {
        return placement.lead() + (output / STRIP * blocks + block) * WEIGHT_WORDS;
    }

    @Override
    public void copyRow(int output, float[] into, int intoAt) {
        int column = Objects.checkIndex(output, outputs) % STRIP;
        for (int i = 0; i < depth; i++) {
            int at = blockAt(output, i / BLOCK);
            int code = (byte) (words[at + SCALE_WORDS + i % BLOCK / 4 * STRIP + column] >> (i % 4 * 8)) - WEIGHT_OFFSET;
            into[intoAt + i] = code * IntegerKernels.scale(words, at, column);
        }
    }

    @Override
    public long bytes() {
        return (long) Integer.BYTES * words.length;
    }
}
