package dev.tensorgauge.cpu;

/** Moves values between row-major matrices and the columns of a panel. */
final class Panels {
    private static final int PANEL = Kernels.PANEL;

    private Panels() {}

    /** Makes each of {@code count} rows of the source, times a factor, a column of the panel. */
    static void transposeIn(
            float[] source, int at, int stride, int count, int length, float factor, float[] panel, int panelAt) {
        for (int column = 0; column < count; column++) {
            rowToColumn(source, at + column * stride, length, factor, panel, panelAt + column);
        }
    }

    private static void rowToColumn(float[] source, int at, int length, float factor, float[] panel, int panelAt) {
        for (int i = 0; i < length; i++) {
            panel[panelAt + i * PANEL] = factor * source[at + i];
        }
    }

    /** Makes each of {@code count} columns of the panel a row of the target. */
    static void transposeOut(float[] panel, int count, int length, float[] target, int at, int stride) {
        for (int column = 0; column < count; column++) {
            columnToRow(panel, column, length, target, at + column * stride);
        }
    }

    private static void columnToRow(float[] panel, int column, int length, float[] target, int at) {
        for (int i = 0; i < length; i++) {
            target[at + i] = panel[column + i * PANEL];
        }
    }
}
