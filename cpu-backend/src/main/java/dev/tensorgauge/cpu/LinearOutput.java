package dev.tensorgauge.cpu;

import static dev.tensorgauge.cpu.Kernels.PANEL;

import dev.tensorgauge.engine.graph.Activation;
import dev.tensorgauge.engine.graph.Op;
import dev.tensorgauge.engine.graph.Tensor;
import org.jspecify.annotations.Nullable;

/**
 * The output of a linear layer, and how it splits into tasks. A task is a run of panels for one band of rows. A panel's
 * sums build up in scratch, and get their activation and residual while they are still in the cache.
 */
final class LinearOutput {
    static final int MOST_ROWS = 128;
    static final int TILE_ROWS = 4;

    private static final float[] NO_BIAS = new float[PANEL];

    private final Kernels kernels;
    private final Activation activation;
    final float[] bias;
    private final int biasStride;
    private final float @Nullable [] residual;
    private final float[] out;
    private final Destination direct;
    private final int rows;
    private final int columns;
    private final int panels;
    private final int band;
    private final int panelsPerTask;
    private final int tasksPerBand;

    LinearOutput(Op.Linear op, Tensor output, Workbench bench) {
        kernels = bench.kernels();
        activation = op.activation();
        bias = op.bias() == null ? NO_BIAS : bench.paddedVector(op.bias());
        biasStride = op.bias() == null ? 0 : PANEL;
        residual = op.residual() == null ? null : bench.floats(op.residual());
        out = bench.floats(output);
        rows = output.rows();
        columns = output.columns();
        direct = new Destination(out, columns, residual);
        panels = Math.ceilDiv(columns, PANEL);
        // Bands of equal height; lower ones where there are too few panels to keep every thread busy.
        int bands =
                Math.max(Math.ceilDiv(rows, MOST_ROWS), Math.min(rows / 16, Math.ceilDiv(2 * bench.threads(), panels)));
        band = Math.min(rows, Math.ceilDiv(rows, bands * TILE_ROWS) * TILE_ROWS);
        // With few rows the time goes into reading weights, which is fastest as one long stream for each thread.
        panelsPerTask = rows < TILE_ROWS ? Math.ceilDiv(panels, bench.threads()) : 1;
        tasksPerBand = Math.ceilDiv(panels, panelsPerTask);
    }

    int tasks() {
        return tasksPerBand * Math.ceilDiv(rows, band);
    }

    int firstPanel(int task) {
        return task % tasksPerBand * panelsPerTask;
    }

    int endPanel(int task) {
        return Math.min(firstPanel(task) + panelsPerTask, panels);
    }

    int firstRow(int task) {
        return task / tasksPerBand * band;
    }

    int rowCount(int task) {
        return Math.min(band, rows - firstRow(task));
    }

    int biasAt(int panel) {
        return panel * biasStride;
    }

    int at(int row, int panel) {
        return row * columns + panel * PANEL;
    }

    /** The output itself, if a kernel that adds the residual leaves nothing to {@link #finish} in this panel. */
    @Nullable
    Destination direct(int panel) {
        return activation == Activation.NONE && (panel + 1) * PANEL <= columns ? direct : null;
    }

    /** Sets the sums, in the first scratch panel, to the bias. */
    void start(int panel, int count, Scratch scratch) {
        for (int row = 0; row < count; row++) {
            System.arraycopy(bias, biasAt(panel), scratch.first, row * PANEL, PANEL);
        }
    }

    void finish(int panel, int firstRow, int count, Scratch scratch) {
        kernels.activate(activation, scratch.first, count, scratch.second);
        int width = Math.min(PANEL, columns - panel * PANEL);
        for (int row = 0; row < count; row++) {
            int at = at(firstRow + row, panel);
            if (residual == null) {
                System.arraycopy(scratch.first, row * PANEL, out, at, width);
            } else {
                kernels.add(scratch.first, row * PANEL, residual, at, out, at, width);
            }
        }
    }
}
