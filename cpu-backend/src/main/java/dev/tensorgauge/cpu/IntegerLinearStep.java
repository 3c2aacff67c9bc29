package dev.tensorgauge.cpu;

import dev.tensorgauge.engine.backend.Encoding;
import dev.tensorgauge.engine.graph.Op;
import dev.tensorgauge.engine.graph.Tensor;
import java.util.Arrays;

/** A linear layer in w8a8. It multiplies what {@link #quantizing}, an earlier step, made of its input. */
final class IntegerLinearStep implements Step {

    private final IntegerKernels kernels = IntegerKernelChoice.current().kernels();
    private final IntegerMatrix weights;
    private final float[] x;
    private final int rows;
    private final int rowWords;
    private final int[] inputs;
    private final LinearOutput out;

    IntegerLinearStep(Op.Linear op, IntegerMatrix weights, Tensor output, Workbench bench) {
        this.weights = weights;
        x = bench.floats(op.x());
        rows = output.rows();
        rowWords = weights.blocks * IntegerKernels.INPUT_WORDS;
        inputs = bench.passingWords(Math.multiplyExact(rows, rowWords));
        out = new LinearOutput(op, output, bench);
    }

    Step quantizing() {
        int whole = weights.depth / Encoding.BLOCK;
        int rest = weights.depth % Encoding.BLOCK;
        return RangeStep.overRows(rows, weights.depth, (row, scratch) -> {
            kernels.quantize(x, row * weights.depth, whole, inputs, row * rowWords);
            if (rest > 0) {
                System.arraycopy(x, (row + 1) * weights.depth - rest, scratch.lanes, 0, rest);
                Arrays.fill(scratch.lanes, rest, Encoding.BLOCK, 0);
                kernels.quantize(scratch.lanes, 0, 1, inputs, (row + 1) * rowWords - IntegerKernels.INPUT_WORDS);
            }
        });
    }

    @Override
    public int tasks() {
        return out.tasks();
    }

    @Override
    public int scratchFloats() {
        return LinearOutput.MOST_ROWS * Kernels.PANEL;
    }

    @Override
    public void run(int task, Scratch scratch) {
        int firstRow = out.firstRow(task);
        int count = out.rowCount(task);
        for (int panel = out.firstPanel(task); panel < out.endPanel(task); panel++) {
            Destination direct = out.direct(panel);
            kernels.multiply(
                    inputs,
                    firstRow * rowWords,
                    count,
                    weights.blocks,
                    weights.words,
                    weights.panelAt(panel),
                    out.bias,
                    out.biasAt(panel),
                    direct == null ? scratch.toFirst : direct,
                    direct == null ? 0 : out.at(firstRow, panel));
            if (direct == null) {
                out.finish(panel, firstRow, count, scratch);
            }
        }
    }
}
