package dev.tensorgauge.cuda;

import dev.tensorgauge.engine.graph.Op;
import dev.tensorgauge.engine.graph.Tensor;
import java.util.ArrayList;
import java.util.List;

/** Launches the kernels of attention.cuh, whose constants these repeat. */
final class AttentionSteps {
    private static final int WARP = Kernels.WARP;
    private static final int WARPS = 4;
    private static final int TILE_QUERIES = 16;
    private static final int MOST_TILE_WIDTH = 128;
    private static final int MOST_WIDTH = 256;

    private AttentionSteps() {}

    static List<Runnable> of(Op.Attention attention, Tensor out, Workbench bench) {
        Op.Heads heads = attention.heads();
        int width = heads.width();
        if (width > MOST_WIDTH) {
            throw new IllegalArgumentException("attention heads are " + width + " wide, and the CUDA backend takes "
                    + MOST_WIDTH + " at most; use the cpu backend");
        }
        int queries = attention.queriesPerSequence();
        long keys = bench.address(attention.key());
        long values = bench.address(attention.value());
        List<Runnable> steps = new ArrayList<>();
        if (attention.cache() != null) {
            keys = bench.address(attention.cache());
            values = keys + attention.cacheBytes() / 2;
            steps.add(remember(attention, keys, values, bench));
        }
        boolean tiled = queries > 1 && width <= MOST_TILE_WIDTH;
        long blocksPerHead = tiled ? (long) attention.batch() * Math.ceilDiv(queries, TILE_QUERIES) : out.rows();
        int sharedWords = tiled ? TILE_QUERIES * (WARP + width) + WARP * (2 * width + 1) : WARPS * (WARP + 2 + width);
        steps.add(bench.launch(
                tiled ? "attend_tiles" : "attend_row",
                new Kernels.Grid(blocksPerHead * heads.count(), 1, WARPS * WARP, sharedWords),
                bench.address(out),
                bench.address(attention.query()),
                keys,
                values,
                bench.address(attention.lastKey()),
                queries,
                attention.keysPerSequence(),
                heads.count(),
                heads.shared(),
                width,
                heads.scale()));
        return steps;
    }

    private static Runnable remember(Op.Attention attention, long keys, long values, Workbench bench) {
        Tensor key = attention.key();
        return bench.launch(
                "remember",
                Kernels.Grid.ofRuns(key.rows(), key.columns(), 4),
                keys,
                values,
                bench.address(key),
                bench.address(attention.value()),
                bench.address(attention.lastKey()),
                key.rows(),
                attention.queriesPerSequence(),
                attention.keysPerSequence(),
                key.columns());
    }
}
