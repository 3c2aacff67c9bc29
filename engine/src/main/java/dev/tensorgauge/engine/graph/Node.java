package dev.tensorgauge.engine.graph;

import dev.tensorgauge.model.Role;

/** An op in its place. The scope is a path such as {@code layers.3.mlp.up_proj}. */
public record Node(Op op, Tensor output, String scope, Role role) {
    /** Floating-point operations, as its shapes give them; a multiply-add is two. */
    public long flops() {
        long elements = output.size();
        return switch (op) {
            case Op.Linear linear -> 2 * elements * linear.weight().columns();
            case Op.MatMul product -> 2 * elements * product.depth();
            case Op.Attention attention -> attentionFlops(attention.keysPerSequence());
            case Op.Gather _, Op.SelectRows _ -> 0;
            default -> op.inputs().getFirst().size();
        };
    }

    /** For attention whose queries see so many keys on average, which its shapes only bound. */
    public long attentionFlops(double keysSeen) {
        return Math.round(4.0 * output.size() * keysSeen);
    }

    /** The bytes of its tensors; its weights' depend on their precision. */
    public long tensorBytes() {
        long read = op instanceof Op.SelectRows
                ? output.size()
                : op.inputs().stream().mapToLong(Tensor::size).sum();
        return Float.BYTES * (read + output.size());
    }
}
