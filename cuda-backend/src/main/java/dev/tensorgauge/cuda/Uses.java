package dev.tensorgauge.cuda;

import dev.tensorgauge.engine.backend.Encoding;
import dev.tensorgauge.engine.graph.Graph;
import dev.tensorgauge.engine.graph.Node;
import dev.tensorgauge.engine.graph.Op;
import dev.tensorgauge.engine.graph.Stage;
import dev.tensorgauge.engine.graph.Tensor;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** Who reads each tensor of a graph, and in which form. That decides what can be fused, and what must be stored. */
final class Uses {
    private final Map<Tensor, Node> producers = new HashMap<>();
    private final Map<Tensor, List<Node>> readers = new HashMap<>();
    private final Map<Tensor, Set<Encoding>> forms = new HashMap<>();
    private final Set<Tensor> exposed = new HashSet<>();

    Uses(Graph graph, Function<Op.Linear, Route> routes) {
        exposed.addAll(graph.outputs());
        graph.outputs().forEach(output -> want(output, Encoding.FP32));
        for (Stage stage : graph.stages()) {
            Set<Tensor> own = new HashSet<>();
            for (Node node : graph.nodesOf(stage)) {
                List<Tensor> inputs = node.op().inputs();
                for (int i = 0; i < inputs.size(); i++) {
                    Tensor input = inputs.get(i);
                    readers.computeIfAbsent(input, _ -> new ArrayList<>()).add(node);
                    want(
                            input,
                            i == 0 && node.op() instanceof Op.Linear linear
                                    ? routes.apply(linear).operands()
                                    : Encoding.FP32);
                    if (!own.contains(input)) {
                        exposed.add(input);
                    }
                }
                own.add(node.output());
                producers.put(node.output(), node);
            }
        }
    }

    private void want(Tensor tensor, Encoding form) {
        forms.computeIfAbsent(tensor, _ -> new LinkedHashSet<>()).add(form);
    }

    /** fp32, a 16-bit encoding for the tensor cores, or several. */
    Set<Encoding> formsOf(Tensor tensor) {
        return forms.getOrDefault(tensor, Set.of(Encoding.FP32));
    }

    /** Whether the host or another stage reads it, so that it must be whole when its own stage ends. */
    boolean isExposed(Tensor tensor) {
        return exposed.contains(tensor);
    }

    Optional<Node> soleReaderOf(Tensor tensor) {
        List<Node> all = readers.getOrDefault(tensor, List.of());
        return all.size() == 1 && !isExposed(tensor) ? Optional.of(all.getFirst()) : Optional.empty();
    }

    /** The node that makes this tensor, if the tensor's reader does that work as it reads, and so it has no launch. */
    Optional<Node> foldedProducerOf(Tensor tensor) {
        return Optional.ofNullable(producers.get(tensor))
                .filter(node -> soleReaderOf(tensor)
                        .filter(reader -> reader.role() == node.role() && canFold(node, reader))
                        .isPresent());
    }

    private boolean canFold(Node node, Node reader) {
        Tensor result = node.output();
        return switch (node.op()) {
            case Op.Rope rope ->
                reader.op() instanceof Op.Attention attention
                        && !attention.value().equals(result)
                        && attention.heads().width() == rope.headWidth();
            case Op.Add(Tensor _, Tensor row) ->
                row.rows() == 1
                        && reader.op() instanceof Op.Add(Tensor a, Tensor b)
                        && a.equals(result)
                        && b.rows() == a.rows()
                        && foldedProducerOf(reader.output()).isEmpty();
            default -> false;
        };
    }
}
