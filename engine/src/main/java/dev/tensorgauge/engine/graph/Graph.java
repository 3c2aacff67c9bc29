package dev.tensorgauge.engine.graph;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Nodes in the order that they run, cut into stages.
 *
 * <p>Inputs start as zeros and keep what was last written to them. A value that a later stage uses lasts until its
 * own stage runs again. Any other output can be read only until the next run of any stage.
 */
public record Graph(List<Tensor> inputs, List<Node> nodes, List<Stage> stages, List<Tensor> outputs, int tensorCount) {
    public Graph {
        inputs = List.copyOf(inputs);
        nodes = List.copyOf(nodes);
        stages = List.copyOf(stages);
        outputs = List.copyOf(outputs);
    }

    public List<Node> nodesOf(Stage stage) {
        return nodes.subList(stage.from(), stage.to());
    }

    /** Each weight once, in order of first use. */
    public List<Weight> weights() {
        return nodes.stream()
                .flatMap(node -> node.op().weights().stream())
                .distinct()
                .toList();
    }

    /** Each KV cache, with the first op that uses it, whose shapes give its size. */
    public Map<Op.Cache, Op.Attention> cacheUsers() {
        Map<Op.Cache, Op.Attention> users = new LinkedHashMap<>();
        for (Node node : nodes) {
            if (node.op() instanceof Op.Attention attention && attention.cache() != null) {
                users.putIfAbsent(attention.cache(), attention);
            }
        }
        return users;
    }

    /** The keys and values of all its caches, in fp32. */
    public long cacheBytes() {
        return cacheUsers().values().stream()
                .mapToLong(Op.Attention::cacheBytes)
                .sum();
    }

    /** Equal, in any JVM, for graphs with the same ops, shapes, wiring and stages, whatever they are called. */
    public long structureHash() {
        long hash = tensorCount;
        for (Node node : nodes) {
            hash = mix(mix(hash, node.op().getClass().getName().hashCode()), attributes(node.op()));
            for (Tensor input : node.op().inputs()) {
                hash = mix(mix(mix(hash, input.id()), input.rows()), input.columns());
            }
            for (Weight weight : node.op().weights()) {
                hash = mix(mix(hash, weight.rows()), weight.columns());
            }
        }
        for (Stage stage : stages) {
            hash = mix(hash, stage.to());
        }
        return hash;
    }

    // An enum's own hash code differs from JVM to JVM, so its name's stands in.
    private static int attributes(Op op) {
        return switch (op) {
            case Op.Linear linear -> linear.activation().name().hashCode();
            case Op.Activate activate -> activate.activation().name().hashCode();
            case Op.ActivationGradient gradient -> gradient.activation().name().hashCode();
            case Op.LayerNorm norm -> Float.hashCode(norm.epsilon());
            case Op.RmsNorm norm -> Float.hashCode(norm.epsilon());
            case Op.Rope rope -> Objects.hash(rope.headWidth(), rope.frequencies());
            case Op.Attention attention ->
                Objects.hash(attention.batch(), attention.heads(), attention.keysPerSequence());
            case Op.Pool pool -> Objects.hash(pool.sequences(), pool.reduction().name());
            case Op.MatMul product -> (product.transposeA() ? 2 : 0) + (product.transposeB() ? 1 : 0);
            case Op.AdamUpdate update -> update.settings().hashCode();
            default -> 0;
        };
    }

    private static long mix(long hash, int value) {
        return Long.rotateLeft((hash ^ value) * 0x9E3779B97F4A7C15L, 29);
    }
}
