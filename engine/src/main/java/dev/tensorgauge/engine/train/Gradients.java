package dev.tensorgauge.engine.train;

import dev.tensorgauge.engine.graph.Activation;
import dev.tensorgauge.engine.graph.GraphBuilder;
import dev.tensorgauge.engine.graph.Node;
import dev.tensorgauge.engine.graph.Op;
import dev.tensorgauge.engine.graph.Tensor;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** Reverse-mode differentiation: appends to a graph the nodes that compute a loss's gradients. */
public final class Gradients {
    private final GraphBuilder graph;
    private final BitSet dependsOnParameter = new BitSet();
    private final Map<Tensor, Tensor> gradients = new HashMap<>();

    private Gradients(GraphBuilder graph) {
        this.graph = graph;
    }

    /** The gradient of a cross-entropy loss for each parameter, in a tree of the same form. */
    public static Tree<Tensor> of(GraphBuilder graph, Tensor loss, Tree<Tensor> parameters) {
        Iterator<Tensor> inOrder = of(graph, loss, parameters.leaves()).iterator();
        return parameters.map(_ -> inOrder.next());
    }

    /** The gradient of a cross-entropy loss for each parameter, in order. */
    public static List<Tensor> of(GraphBuilder graph, Tensor loss, List<Tensor> parameters) {
        return new Gradients(graph).derive(loss, parameters);
    }

    private List<Tensor> derive(Tensor loss, List<Tensor> parameters) {
        List<Node> forward = graph.nodes();
        parameters.forEach(parameter -> dependsOnParameter.set(parameter.id()));
        for (Node node : forward) {
            for (Tensor input : node.op().inputs()) {
                if (dependsOnParameter.get(input.id())) {
                    dependsOnParameter.set(node.output().id());
                }
            }
        }
        for (Node node : forward.reversed()) {
            Tensor upstream = gradients.get(node.output());
            if (node.output().equals(loss)) {
                if (!(node.op() instanceof Op.CrossEntropy entropy)) {
                    throw new IllegalArgumentException(
                            "the loss comes from " + nameOf(node) + "; end the forward pass with crossEntropy");
                }
                graph.in(node.scope(), node.role());
                flow(entropy.logits(), () -> graph.append(new Op.CrossEntropyGradient(entropy)));
            } else if (upstream != null) {
                graph.in(node.scope(), node.role());
                backward(node, upstream);
            }
        }
        return parameters.stream().map(this::gradientOf).toList();
    }

    private void backward(Node node, Tensor upstream) {
        switch (node.op()) {
            case Op.Add(Tensor a, Tensor b) -> {
                flow(a, () -> upstream);
                flow(b, () -> b.rows() == a.rows() ? upstream : graph.append(new Op.SumRows(upstream)));
            }
            case Op.Activate(Tensor x, Activation activation) ->
                flow(x, () -> graph.append(new Op.ActivationGradient(x, upstream, activation)));
            case Op.MatMul(Tensor a, boolean transposeA, Tensor b, boolean transposeB) -> {
                flow(
                        a,
                        () -> graph.append(
                                transposeA
                                        ? new Op.MatMul(b, transposeB, upstream, true)
                                        : new Op.MatMul(upstream, false, b, !transposeB)));
                flow(
                        b,
                        () -> graph.append(
                                transposeB
                                        ? new Op.MatMul(upstream, true, a, transposeA)
                                        : new Op.MatMul(a, !transposeA, upstream, false)));
            }
            default ->
                throw new IllegalArgumentException(
                        nameOf(node) + " has no gradient; build the model from matMul, add and activate");
        }
    }

    /** Adds a contribution to a tensor's gradient, unless no parameter lies behind the tensor. */
    private void flow(Tensor tensor, Supplier<Tensor> contribution) {
        if (dependsOnParameter.get(tensor.id())) {
            gradients.merge(tensor, contribution.get(), graph::add);
        }
    }

    private Tensor gradientOf(Tensor parameter) {
        Tensor gradient = gradients.get(parameter);
        if (gradient == null) {
            throw new IllegalArgumentException(
                    "the loss does not depend on the parameter " + parameter + "; use it, or leave it out");
        }
        return gradient;
    }

    private static String nameOf(Node node) {
        return node.op().getClass().getSimpleName();
    }
}
