package dev.tensorgauge.cpu;

import static dev.tensorgauge.cpu.Kernels.PANEL;

import dev.tensorgauge.engine.backend.Encoding;
import dev.tensorgauge.engine.graph.Op;
import dev.tensorgauge.engine.graph.Tensor;
import java.util.Arrays;

/** A linear layer in floats, whatever its weights are stored as. */
final class LinearStep implements Step {
    // So many rows of a panel take 256 KB, and stay in the second-level cache while a band goes over them. Slabs small
    // enough for the first level are slower: each costs a trip of the sums through memory, and a loop to start.
    private static final int SLAB = 1024;

    private final Kernels kernels;
    private final RowKernel rowKernel;
    private final PackedMatrix weights;
    private final float[] x;
    private final LinearOutput out;
    private final int rows;

    LinearStep(Op.Linear op, PackedMatrix weights, Tensor output, Workbench bench) {
        kernels = bench.kernels();
        this.weights = weights;
        rowKernel = bench.rowKernel(weights.encoding);
        x = bench.floats(op.x());
        out = new LinearOutput(op, output, bench);
        rows = output.rows();
    }

    @Override
    public int tasks() {
        return out.tasks();
    }

    @Override
    public int scratchFloats() {
        int widened = weights.encoding == Encoding.FP32 ? 0 : Math.min(SLAB, paddedDepth());
        return Math.max(Math.max(LinearOutput.MOST_ROWS, widened) * PANEL, 2 * paddedDepth());
    }

    private int paddedDepth() {
        return Math.ceilDiv(weights.depth, Encoding.BLOCK) * Encoding.BLOCK;
    }

    @Override
    public void run(int task, Scratch scratch) {
        int firstPanel = out.firstPanel(task);
        int firstRow = out.firstRow(task);
        int count = out.rowCount(task);
        boolean streams = rows < LinearOutput.TILE_ROWS && weights.encoding != Encoding.FP32;
        for (int panel = firstPanel; panel < out.endPanel(task); panel++) {
            if (!streams) {
                multiply(panel, firstRow, count, scratch);
                out.finish(panel, firstRow, count, scratch);
                continue;
            }
            for (int row = 0; row < rows; row++) {
                if (rows > 1 || panel == firstPanel) {
                    stageRow(row, scratch);
                }
                out.start(panel, 1, scratch);
                multiplyRow(scratch.third, weights.at(panel, 0), scratch.first);
                out.finish(panel, row, 1, scratch);
            }
        }
    }

    /** For a lone row, as in decoding, the time is all in reading the weights, so they are widened in registers. */
    private void multiplyRow(float[] row, int panelAt, float[] sums) {
        if (weights.roundsLoneRows) {
            rowKernel.multiplyRounded(row, paddedDepth(), weights.words, panelAt, sums);
        } else {
            rowKernel.multiplyEncoded(row, paddedDepth(), weights.encoding, weights.words, panelAt, sums);
        }
    }

    /** Lays a row out as {@link RowKernel#multiplyEncoded} takes it. */
    private void stageRow(int row, Scratch scratch) {
        int padded = paddedDepth();
        System.arraycopy(x, row * weights.depth, scratch.third, 0, weights.depth);
        Arrays.fill(scratch.third, weights.depth, padded, 0);
        if (weights.roundsLoneRows) {
            RoundedRow.round(scratch.third, padded);
        }
        for (int block = 0; weights.encoding == Encoding.INT4 && block < padded / Encoding.BLOCK; block++) {
            scratch.third[padded + block] =
                    kernels.sum(scratch.third, block * Encoding.BLOCK, Encoding.BLOCK, scratch.lanes);
        }
    }

    /** For many rows, each slab of encoded weights is widened once, and then serves them all at fp32's speed. */
    private void multiply(int panel, int firstRow, int count, Scratch scratch) {
        out.start(panel, count, scratch);
        for (int k = 0; k < weights.depth; k += SLAB) {
            int depth = Math.min(SLAB, weights.depth - k);
            int xAt = firstRow * weights.depth + k;
            if (weights.encoding == Encoding.FP32) {
                if (count >= LinearOutput.TILE_ROWS) {
                    kernels.fetch(weights.floats, weights.at(panel, k), depth, scratch.lanes);
                }
                kernels.multiply(
                        x, xAt, weights.depth, 1, count, depth, weights.floats, weights.at(panel, k), scratch.first, 0);
            } else {
                int widenedAt = scratch.lineInSecond();
                kernels.expand(
                        weights.encoding,
                        weights.words,
                        weights.at(panel, k),
                        Math.ceilDiv(depth, Encoding.BLOCK) * Encoding.BLOCK,
                        scratch.second,
                        widenedAt);
                kernels.multiply(x, xAt, weights.depth, 1, count, depth, scratch.second, widenedAt, scratch.first, 0);
            }
        }
    }
}
