package dev.tensorgauge.cpu;

import dev.tensorgauge.engine.backend.Encoding;
import dev.tensorgauge.engine.graph.Activation;

/**
 * The inner loops, of which everything else is made.
 *
 * <p>Most work on <em>panels</em>: matrices exactly {@link #PANEL} columns wide, stored row after row. That width is a
 * whole number of vectors on every CPU, so no kernel needs a masked tail, and a column always stays in one lane, so its
 * sum is taken in the same order whatever the vector width or the thread count.
 *
 * <p>Everything is a heap array. A kernel that took a {@code MemorySegment} would slow to a third of its speed as soon
 * as any other code in the JVM loaded a vector from a heap segment.
 */
interface Kernels extends RowKernel {
    int PANEL = 64;

    /**
     * Adds {@code A * panel} to the panel {@code sums}, from its first row on. A has {@code rows} by {@code depth}
     * elements, and element (r, k) is {@code a[aAt + r * rowStride + k * step]}.
     */
    void multiply(
            float[] a,
            int aAt,
            int rowStride,
            int step,
            int rows,
            int depth,
            float[] panel,
            int panelAt,
            float[] sums,
            int sumsAt);

    /**
     * Brings rows of a panel from memory into the cache, if {@link #multiply} would be slow to; {@code lanes} is a row
     * of scratch.
     */
    default void fetch(float[] panel, int at, int rows, float[] lanes) {}

    /** Decodes rows of an encoded panel, a whole number of blocks. */
    void expand(Encoding encoding, int[] words, int at, int depth, float[] panel, int panelAt);

    /** In place, on so many rows of a panel; {@code spare} is as large. */
    void activate(Activation activation, float[] panel, int rows, float[] spare);

    /** Raises each entry of {@code maxima} to the largest value in its column. */
    void columnMaxima(float[] panel, int at, int rows, float[] maxima);

    /**
     * Replaces each x with exp(x - shift of its column), which must not be far above 1, and adds it to its column's
     * sum.
     */
    void exponentiate(float[] panel, int at, int rows, float[] shifts, float[] sums);

    void scaleColumns(float[] panel, int rows, float[] factors);

    void add(float[] a, int aAt, float[] b, int bAt, float[] out, int outAt, int count);

    /** The sum of x, in a fixed order; {@code lanes} is a row of scratch. */
    float sum(float[] x, int at, int count, float[] lanes);

    /** The sum of (x - mean) squared, in a fixed order. */
    float sumOfSquares(float[] x, int at, int count, float mean, float[] lanes);

    /** Writes {@code (x - mean) * factor * gain + bias} to the same place in {@code out}. */
    void normalize(float[] x, int at, float mean, float factor, float[] gain, float[] bias, float[] out);

    /**
     * Turns the pairs (i, i + half) at a place in x, into the same place in {@code out}; the table has cosines, then
     * sines.
     */
    void rotate(float[] x, int at, int half, float[] table, int tableAt, float[] out);
}
