package dev.tensorgauge.cuda;

import static java.util.Objects.requireNonNull;

import dev.tensorgauge.engine.backend.Encoding;
import dev.tensorgauge.engine.graph.Activation;
import dev.tensorgauge.engine.graph.Graph;
import dev.tensorgauge.engine.graph.Node;
import dev.tensorgauge.engine.graph.Op;
import dev.tensorgauge.engine.graph.Tensor;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Where each tensor is while a graph is compiled, and the steps of the stage so far.
 *
 * <p>A kernel writes its result in the forms that the readers want. A matrix product can't, and leaves it unfinished.
 * A reader that can add the bias and the residual as it reads does so; for any other, a launch finishes it first.
 */
final class Values {
    /** {@code input + residual}. */
    record Sum(Struct.Input input, Address residual) {}

    private record Unfinished(Node node, Sum sum) {}

    private record Form(Tensor tensor, Encoding encoding) {}

    private final Uses uses;
    private final Map<Form, Address> stored = new HashMap<>();
    private final Map<Form, Address> roundedInThisStage = new HashMap<>();
    private final Map<Tensor, Unfinished> unfinished = new HashMap<>();
    private final Map<List<Float>, Buffer> constants = new HashMap<>();
    private final List<Step> steps = new ArrayList<>();

    Values(Graph graph, Uses uses) {
        this.uses = uses;
        graph.inputs()
                .forEach(input ->
                        put(input, Buffer.zeroed(bytes(input, Encoding.FP32)).address()));
    }

    static long bytes(Tensor tensor, Encoding encoding) {
        return encoding.bytes(tensor.rows(), tensor.columns());
    }

    void add(List<Node> nodes, Launch launch) {
        steps.add(new Step(nodes, launch));
    }

    /** Stages run in any order, so none may count on what another has rounded for itself. */
    List<Step> endStage() {
        List<Step> ofStage = List.copyOf(steps);
        steps.clear();
        roundedInThisStage.clear();
        return ofStage;
    }

    /** Notes where a tensor is whole, in fp32 or as ints. */
    Address put(Tensor tensor, Address address) {
        unfinished.remove(tensor);
        stored.put(new Form(tensor, Encoding.FP32), address);
        return address;
    }

    /** Where a kernel is to write a tensor. If readers want two kinds of 16 bits, they round the second themselves. */
    Struct.Output output(Tensor tensor) {
        Set<Encoding> forms = uses.formsOf(tensor);
        Encoding narrow =
                forms.stream().filter(form -> form != Encoding.FP32).findFirst().orElse(Encoding.FP32);
        return new Struct.Output(
                forms.size() > 1 || narrow == Encoding.FP32 ? create(tensor, Encoding.FP32) : Address.NULL,
                narrow == Encoding.FP32 ? Address.NULL : create(tensor, narrow),
                narrow);
    }

    private Address create(Tensor tensor, Encoding encoding) {
        Address address = Address.temporary(bytes(tensor, encoding));
        stored.put(new Form(tensor, encoding), address);
        return address;
    }

    /** Notes what a product has left of a node's result. */
    void leave(Node node, Sum sum) {
        Tensor tensor = node.output();
        Struct.Input input = sum.input();
        if (input.bias().isNull() && sum.residual().isNull() && input.pitch() == tensor.columns()) {
            put(tensor, input.values());
            return;
        }
        unfinished.put(tensor, new Unfinished(node, sum));
        if (uses.isExposed(tensor)) {
            requireFinished(tensor);
        }
    }

    /** Writes the last node's result as {@code activation(input) + residual}. */
    void finish(List<Node> nodes, Sum sum, Activation activation) {
        Tensor tensor = nodes.getLast().output();
        add(nodes, finishing(tensor, output(tensor), sum, activation));
    }

    private static Launch finishing(Tensor tensor, Struct.Output out, Sum sum, Activation activation) {
        return new Launch.Kernel(
                "finish",
                Grid.ofRuns(tensor.rows(), tensor.columns(), 4),
                out,
                sum.input(),
                sum.residual(),
                tensor.rows(),
                tensor.columns(),
                activation);
    }

    private void requireFinished(Tensor tensor) {
        Unfinished rest = unfinished.remove(tensor);
        if (rest != null) {
            finish(List.of(rest.node()), rest.sum(), Activation.NONE);
        }
    }

    /** A whole tensor, in fp32 or as ints; for none, the null pointer. */
    Address wide(@Nullable Tensor tensor) {
        if (tensor == null) {
            return Address.NULL;
        }
        requireFinished(tensor);
        return requireNonNull(stored.get(new Form(tensor, Encoding.FP32)));
    }

    /** A whole tensor in this encoding. If it must be rounded first, the time is the readers'. */
    Address rounded(Tensor tensor, Encoding encoding, List<Node> readers) {
        requireFinished(tensor);
        Form form = new Form(tensor, encoding);
        Address ready = stored.getOrDefault(form, roundedInThisStage.get(form));
        if (ready != null) {
            return ready;
        }
        Address address = Address.temporary(bytes(tensor, encoding));
        add(readers, finishing(tensor, Struct.Output.of(address, encoding), sum(tensor), Activation.NONE));
        roundedInThisStage.put(form, address);
        return address;
    }

    /** For a reader that can add a bias and a residual. */
    Sum sum(Tensor tensor) {
        Unfinished rest = unfinished.get(tensor);
        return rest != null
                ? rest.sum()
                : new Sum(new Struct.Input(wide(tensor), Address.NULL, tensor.columns()), Address.NULL);
    }

    /** For a reader that can add a bias alone. */
    Struct.Input input(Tensor tensor) {
        if (!sum(tensor).residual().isNull()) {
            requireFinished(tensor);
        }
        return sum(tensor).input();
    }

    Struct.Rotation rotation(Op.Rope rope) {
        Buffer frequencies = constants.computeIfAbsent(rope.frequencies(), Buffer::of);
        return new Struct.Rotation(
                wide(rope.positions()),
                frequencies.address(),
                rope.frequencies().size());
    }
}
