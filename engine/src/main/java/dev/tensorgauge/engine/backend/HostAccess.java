package dev.tensorgauge.engine.backend;

import dev.tensorgauge.engine.graph.Graph;
import dev.tensorgauge.engine.graph.Tensor;
import java.util.BitSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Checks a host's reads and writes of a plan, in the same words on every backend. It allocates nothing. */
public final class HostAccess {
    private final @Nullable Tensor[] exposed;
    private final BitSet inputs = new BitSet();

    public HostAccess(Graph graph) {
        exposed = new Tensor[graph.tensorCount()];
        Stream.concat(graph.inputs().stream(), graph.outputs().stream())
                .forEach(tensor -> exposed[tensor.id()] = tensor);
        graph.inputs().forEach(input -> inputs.set(input.id()));
    }

    /** Throws {@link IllegalArgumentException} unless this is an input, of this type and length. */
    public void checkWrite(Tensor input, Tensor.Type type, int length) {
        if (!inputs.get(input.id()) || length > input.size()) {
            throw new IllegalArgumentException(
                    "can't write " + length + " values to " + input + "; write to an input, as many values as it has");
        }
        checkRead(input, type, length);
    }

    /** Throws {@link IllegalArgumentException} unless this is an input or an output that such an array has room for. */
    public void checkRead(Tensor tensor, Tensor.Type type, int length) {
        if (tensor.id() >= exposed.length || !tensor.equals(exposed[tensor.id()])) {
            throw new IllegalArgumentException(
                    tensor + " is no input or output of this plan; mark it with GraphBuilder.output");
        }
        if (tensor.type() != type || length < tensor.size()) {
            throw new IllegalArgumentException("an array of " + length + " " + type + " values does not fit " + tensor
                    + "; give " + tensor.size() + " of its type");
        }
    }
}
