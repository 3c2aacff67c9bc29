package dev.tensorgauge.cpu;

import static dev.tensorgauge.cpu.Kernels.PANEL;

import dev.tensorgauge.engine.graph.Op;
import java.util.Objects;

/**
 * One layer's keys and values, already in panels, so that a decoded token's attention is two plain row-times-panel
 * products. Each sequence and shared head has its own pair of arrays.
 */
final class KvCache {
    /** A panel for each 64 positions, with a row for each column of the head. */
    final float[][] keys;

    /** A panel for each 64 columns of the head, with a row for each position. */
    final float[][] values;

    private final int capacity;
    private final int shared;
    private final int width;

    KvCache(Op.Attention op) {
        capacity = op.keysPerSequence();
        shared = op.heads().shared();
        width = op.heads().width();
        keys = new float[op.batch() * shared][Math.ceilDiv(capacity, PANEL) * width * PANEL];
        values = new float[op.batch() * shared][Math.ceilDiv(width, PANEL) * capacity * PANEL];
    }

    static long bytes(Op.Attention op) {
        long capacity = op.keysPerSequence();
        long width = op.heads().width();
        return (long) Float.BYTES
                * op.batch()
                * op.heads().shared()
                * PANEL
                * (Math.ceilDiv(capacity, PANEL) * width + Math.ceilDiv(width, PANEL) * capacity);
    }

    int keyAt(int position) {
        return position / PANEL * width * PANEL + position % PANEL;
    }

    /** Where a position's values start, for columns from a multiple of 64. */
    int valueAt(int position, int firstColumn) {
        return firstColumn * capacity + position * PANEL;
    }

    /** Stores one row's keys and values, for all heads. */
    void store(int sequence, int position, float[] key, float[] value, int row) {
        Objects.checkIndex(position, capacity);
        for (int head = 0; head < shared; head++) {
            int from = (row * shared + head) * width;
            Panels.transposeIn(key, from, 0, 1, width, 1, keys[sequence * shared + head], keyAt(position));
            for (int column = 0; column < width; column += PANEL) {
                System.arraycopy(
                        value,
                        from + column,
                        values[sequence * shared + head],
                        valueAt(position, column),
                        Math.min(PANEL, width - column));
            }
        }
    }
}
