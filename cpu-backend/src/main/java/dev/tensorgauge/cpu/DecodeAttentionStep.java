package dev.tensorgauge.cpu;

import static dev.tensorgauge.cpu.Kernels.PANEL;

import dev.tensorgauge.engine.graph.Op;
import dev.tensorgauge.engine.graph.Tensor;
import java.util.Arrays;

/** Attention for one query in each sequence, over a cache. With no other queries to fill the lanes, the keys do. */
final class DecodeAttentionStep implements Step {
    private final Kernels kernels;
    private final Op.Heads heads;
    private final float[] query;
    private final int[] lastKey;
    private final KvCache cache;
    private final float[] out;
    private final int batch;
    private final int capacity;

    DecodeAttentionStep(Op.Attention op, Tensor output, KvCache cache, Workbench bench) {
        kernels = bench.kernels();
        heads = op.heads();
        query = bench.floats(op.query());
        lastKey = bench.ints(op.lastKey());
        this.cache = cache;
        out = bench.floats(output);
        batch = op.batch();
        capacity = op.keysPerSequence();
    }

    @Override
    public int tasks() {
        return batch * heads.count();
    }

    @Override
    public int scratchFloats() {
        return Math.max(heads.width(), capacity + PANEL);
    }

    @Override
    public void run(int task, Scratch scratch) {
        int owner = task / (heads.count() / heads.shared());
        int visible = lastKey[task / heads.count()] + 1;
        int width = heads.width();
        float[] weights = scratch.second;
        for (int i = 0; i < width; i++) {
            scratch.first[i] = heads.scale() * query[task * width + i];
        }
        int blocks = Math.ceilDiv(visible, PANEL);
        Arrays.fill(weights, 0, blocks * PANEL, 0);
        for (int firstKey = 0; firstKey < visible; firstKey += PANEL) {
            kernels.multiply(
                    scratch.first, 0, 0, 1, 1, width, cache.keys[owner], cache.keyAt(firstKey), weights, firstKey);
        }
        Arrays.fill(weights, visible, blocks * PANEL, Float.NEGATIVE_INFINITY);
        float factor = 1 / soften(weights, blocks, scratch);
        for (int column = 0; column < width; column += PANEL) {
            Arrays.fill(scratch.third, 0, PANEL, 0);
            kernels.multiply(
                    weights, 0, 0, 1, 1, visible, cache.values[owner], cache.valueAt(0, column), scratch.third, 0);
            for (int i = 0; i < Math.min(PANEL, width - column); i++) {
                out[task * width + column + i] = factor * scratch.third[i];
            }
        }
    }

    /** Turns scores into weights, and returns their total. */
    private float soften(float[] scores, int blocks, Scratch scratch) {
        Arrays.fill(scratch.maxima, -Float.MAX_VALUE);
        kernels.columnMaxima(scores, 0, blocks, scratch.maxima);
        float most = -Float.MAX_VALUE;
        for (float each : scratch.maxima) {
            most = Math.max(most, each);
        }
        Arrays.fill(scratch.maxima, most);
        Arrays.fill(scratch.sums, 0);
        kernels.exponentiate(scores, 0, blocks, scratch.maxima, scratch.sums);
        return kernels.sum(scratch.sums, 0, PANEL, scratch.lanes);
    }
}
