package dev.tensorgauge.cuda;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.tensorgauge.engine.graph.Graph;
import dev.tensorgauge.engine.graph.Node;
import dev.tensorgauge.engine.graph.Op;
import dev.tensorgauge.engine.graph.Tensor;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.stream.Stream;

/**
 * What the values of an index tensor must stay below. The host checks them before a launch, because one stray address
 * on the device costs the whole process its GPU.
 */
record IndexBound(Tensor indices, int limit, String what) {

    /** The bounds that the host must check before these nodes run. */
    static List<IndexBound> of(Graph graph, List<Node> nodes) {
        return nodes.stream()
                .flatMap(node -> of(node.op()))
                .distinct()
                .filter(bound -> bound.needsChecking(graph))
                .toList();
    }

    private static Stream<IndexBound> of(Op op) {
        return switch (op) {
            case Op.Gather gather ->
                Stream.of(new IndexBound(gather.ids(), gather.table().rows(), "id"));
            case Op.SelectRows select ->
                Stream.of(new IndexBound(select.rows(), select.x().rows(), "row"));
            case Op.Rope rope -> Stream.of(new IndexBound(rope.positions(), rope.positionLimit(), "position"));
            case Op.Attention attention ->
                Stream.of(new IndexBound(attention.lastKey(), attention.keysPerSequence(), "last key"));
            default -> Stream.empty();
        };
    }

    /** Indices that the device makes come from an arg-max, and are safe if its rows are short enough. */
    private boolean needsChecking(Graph graph) {
        if (graph.inputs().contains(indices)) {
            return true;
        }
        for (Node node : graph.nodes()) {
            if (node.output().equals(indices) && node.op() instanceof Op.ArgMax(Tensor x) && x.columns() > limit) {
                throw new IllegalArgumentException("an arg-max over " + x.columns() + " columns gives each " + what
                        + ", which must be below " + limit + "; take it over fewer");
            }
        }
        return false;
    }

    void check(MemorySegment values) {
        for (int i = 0; i < indices.size(); i++) {
            int value = values.getAtIndex(JAVA_INT, i);
            if (value < 0 || value >= limit) {
                throw new IllegalArgumentException(what + " " + value + " is out of range; use 0 to " + (limit - 1));
            }
        }
    }
}
