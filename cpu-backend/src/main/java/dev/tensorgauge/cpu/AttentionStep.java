package dev.tensorgauge.cpu;

import static dev.tensorgauge.cpu.Kernels.PANEL;

import dev.tensorgauge.engine.graph.Op;
import dev.tensorgauge.engine.graph.Tensor;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Attention for up to 64 queries of one head at a time, over 64 keys at a time, with a running softmax: memory doesn't
 * grow with the length, and every tile stays in the first-level cache.
 *
 * <p>It is computed transposed, with a query in each column. Keys and values are then the left-hand side of both
 * products, which needs no packing, and the softmax runs down columns, which needs no sums across lanes.
 */
final class AttentionStep implements Step {
    private final Kernels kernels;
    private final Op.Heads heads;
    private final float[] query;
    private final float[] key;
    private final float[] value;
    private final int[] lastKey;
    private final float @Nullable [] distanceBias;
    private final @Nullable KvCache cache;
    private final float[] out;
    private final int batch;
    private final int length;
    private final int keyLimit;

    AttentionStep(Op.Attention op, Tensor output, @Nullable KvCache cache, Workbench bench) {
        kernels = bench.kernels();
        heads = op.heads();
        query = bench.floats(op.query());
        key = bench.floats(op.key());
        value = bench.floats(op.value());
        lastKey = bench.ints(op.lastKey());
        distanceBias = op.distanceBias() == null ? null : bench.floats(op.distanceBias());
        this.cache = cache;
        out = bench.floats(output);
        batch = op.batch();
        length = op.queriesPerSequence();
        keyLimit = op.keysPerSequence();
    }

    @Override
    public int tasks() {
        return batch * heads.count() * Math.ceilDiv(length, PANEL);
    }

    @Override
    public int scratchFloats() {
        return Math.max(heads.width(), PANEL) * PANEL;
    }

    @Override
    public void run(int task, Scratch scratch) {
        int blocks = Math.ceilDiv(length, PANEL);
        int sequence = task / blocks / heads.count();
        int head = task / blocks % heads.count();
        // Under a causal mask the last queries have the most to do, so they go first.
        int firstQuery = (blocks - 1 - task % blocks) * PANEL;
        int firstRow = sequence * length + firstQuery;
        int queries = Math.min(PANEL, length - firstQuery);
        int width = heads.width();
        int stride = heads.count() * width;

        int queriesAt = scratch.lineInFirst();
        if (queries < PANEL) {
            Arrays.fill(scratch.first, queriesAt, queriesAt + width * PANEL, 0);
        }
        Panels.transposeIn(
                query,
                firstRow * stride + head * width,
                stride,
                queries,
                width,
                heads.scale(),
                scratch.first,
                queriesAt);
        attend(sequence, head, firstRow, queries, queriesAt, scratch);
        for (int column = 0; column < PANEL; column++) {
            scratch.factors[column] = 1 / scratch.sums[column];
        }
        kernels.scaleColumns(scratch.third, width, scratch.factors);
        Panels.transposeOut(scratch.third, queries, width, out, firstRow * stride + head * width, stride);
    }

    /** From the queries in the first panel, leaves weighted values in the third and the weights' totals in the sums. */
    private void attend(int sequence, int head, int firstRow, int queries, int queriesAt, Scratch scratch) {
        int scoresAt = scratch.lineInSecond();
        int sharedHead = head / (heads.count() / heads.shared());
        int visible = 0;
        for (int row = firstRow; row < firstRow + queries; row++) {
            visible = Math.max(visible, Objects.checkIndex(lastKey[row], keyLimit) + 1);
        }
        Arrays.fill(scratch.third, 0, heads.width() * PANEL, 0);
        Arrays.fill(scratch.maxima, -Float.MAX_VALUE);
        Arrays.fill(scratch.sums, 0);
        for (int firstKey = 0; firstKey < visible; firstKey += PANEL) {
            int keys = Math.min(PANEL, visible - firstKey);
            score(sequence, sharedHead, firstKey, keys, queriesAt, scoresAt, scratch);
            if (distanceBias != null) {
                addBias(distanceBias, head, firstKey - firstRow % length, queries, keys, scratch.second, scoresAt);
            }
            mask(firstRow, queries, firstKey, keys, scratch.second, scoresAt);
            soften(keys, firstKey > 0, scoresAt, scratch);
            mix(sequence, sharedHead, firstKey, keys, scoresAt, scratch);
        }
    }

    private void score(
            int sequence, int sharedHead, int firstKey, int keys, int queriesAt, int scoresAt, Scratch scratch) {
        int width = heads.width();
        Arrays.fill(scratch.second, scoresAt, scoresAt + keys * PANEL, 0);
        if (cache == null) {
            kernels.multiply(
                    key,
                    rowAt(sequence, sharedHead, firstKey),
                    heads.shared() * width,
                    1,
                    keys,
                    width,
                    scratch.first,
                    queriesAt,
                    scratch.second,
                    scoresAt);
        } else {
            kernels.multiply(
                    cache.keys[sequence * heads.shared() + sharedHead],
                    cache.keyAt(firstKey),
                    1,
                    PANEL,
                    keys,
                    width,
                    scratch.first,
                    queriesAt,
                    scratch.second,
                    scoresAt);
        }
    }

    /** {@code distance} is that from the tile's first query to its first key. */
    private void addBias(float[] bias, int head, int distance, int queries, int keys, float[] scores, int scoresAt) {
        for (int key = 0; key < keys; key++) {
            int at = (distance + key + length - 1) * heads.count() + head;
            for (int column = 0; column < queries; column++) {
                scores[scoresAt + key * PANEL + column] += bias[at - column * heads.count()];
            }
        }
    }

    private void mask(int firstRow, int queries, int firstKey, int keys, float[] scores, int scoresAt) {
        for (int column = 0; column < queries; column++) {
            for (int hidden = Math.max(0, lastKey[firstRow + column] + 1 - firstKey); hidden < keys; hidden++) {
                scores[scoresAt + hidden * PANEL + column] = Float.NEGATIVE_INFINITY;
            }
        }
    }

    /**
     * Turns scores into weights against the largest score so far, and shrinks what was weighed against a smaller one.
     */
    private void soften(int keys, boolean hasEarlierKeys, int scoresAt, Scratch scratch) {
        System.arraycopy(scratch.maxima, 0, scratch.factors, 0, PANEL);
        kernels.columnMaxima(scratch.second, scoresAt, keys, scratch.maxima);
        if (hasEarlierKeys) {
            kernels.exponentiate(scratch.factors, 0, 1, scratch.maxima, scratch.lanes);
            kernels.scaleColumns(scratch.sums, 1, scratch.factors);
            kernels.scaleColumns(scratch.third, heads.width(), scratch.factors);
        }
        kernels.exponentiate(scratch.second, scoresAt, keys, scratch.maxima, scratch.sums);
    }

    private void mix(int sequence, int sharedHead, int firstKey, int keys, int scoresAt, Scratch scratch) {
        int width = heads.width();
        if (cache == null) {
            kernels.multiply(
                    value,
                    rowAt(sequence, sharedHead, firstKey),
                    1,
                    heads.shared() * width,
                    width,
                    keys,
                    scratch.second,
                    scoresAt,
                    scratch.third,
                    0);
            return;
        }
        float[] values = cache.values[sequence * heads.shared() + sharedHead];
        for (int column = 0; column < width; column += PANEL) {
            kernels.multiply(
                    values,
                    cache.valueAt(firstKey, column),
                    1,
                    PANEL,
                    Math.min(PANEL, width - column),
                    keys,
                    scratch.second,
                    scoresAt,
                    scratch.third,
                    column * PANEL);
        }
    }

    private int rowAt(int sequence, int sharedHead, int position) {
        return ((sequence * length + position) * heads.shared() + sharedHead) * heads.width();
    }
}
