package dev.tensorgauge.engine.backend;

import dev.tensorgauge.engine.graph.Graph;
import dev.tensorgauge.engine.graph.Node;
import dev.tensorgauge.engine.graph.Stage;
import dev.tensorgauge.engine.graph.Tensor;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Which tensors of a graph share a buffer: those that are never needed at the same time. */
public final class BufferPlan {
    private final int[] bufferOfTensor;
    private final List<Integer> sizes = new ArrayList<>();
    private final List<Tensor.Type> types = new ArrayList<>();
    private final List<Integer> free = new ArrayList<>();

    public BufferPlan(Graph graph) {
        bufferOfTensor = new int[graph.tensorCount()];
        BitSet lasting = lasting(graph);
        int[] lastUse = lastUses(graph);
        BitSet placed = new BitSet();
        for (Tensor input : graph.inputs()) {
            bufferOfTensor[input.id()] = create(input);
            placed.set(input.id());
        }
        BitSet outputs = new BitSet();
        graph.outputs().forEach(output -> outputs.set(output.id()));
        for (Stage stage : graph.stages()) {
            List<Integer> heldForHost = new ArrayList<>();
            for (int index = stage.from(); index < stage.to(); index++) {
                Node node = graph.nodes().get(index);
                Tensor result = node.output();
                if (!placed.get(result.id())) {
                    bufferOfTensor[result.id()] = lasting.get(result.id()) ? create(result) : reuse(result);
                    placed.set(result.id());
                }
                for (Tensor tensor : Stream.concat(node.op().inputs().stream(), Stream.of(result))
                        .distinct()
                        .toList()) {
                    if (lastUse[tensor.id()] == index && !lasting.get(tensor.id())) {
                        (outputs.get(tensor.id()) ? heldForHost : free).add(bufferOf(tensor));
                    }
                }
            }
            free.addAll(heldForHost);
        }
    }

    /** Inputs, and values that cross from one stage to another, since stages may run in any order. */
    private static BitSet lasting(Graph graph) {
        BitSet lasting = new BitSet();
        for (Stage stage : graph.stages()) {
            BitSet own = new BitSet();
            for (Node node : graph.nodesOf(stage)) {
                node.op().inputs().stream()
                        .filter(input -> !own.get(input.id()))
                        .forEach(input -> lasting.set(input.id()));
                own.set(node.output().id());
            }
        }
        return lasting;
    }

    private static int[] lastUses(Graph graph) {
        int[] lastUse = new int[graph.tensorCount()];
        for (int index = 0; index < graph.nodes().size(); index++) {
            Node node = graph.nodes().get(index);
            lastUse[node.output().id()] = index;
            for (Tensor input : node.op().inputs()) {
                lastUse[input.id()] = index;
            }
        }
        return lastUse;
    }

    private int create(Tensor tensor) {
        sizes.add(tensor.size());
        types.add(tensor.type());
        return sizes.size() - 1;
    }

    /** Takes the smallest free buffer that is large enough, or else grows the largest. */
    private int reuse(Tensor tensor) {
        Optional<Integer> best = free.stream()
                .filter(buffer -> types.get(buffer) == tensor.type())
                .min(Comparator.<Integer, Boolean>comparing(buffer -> sizes.get(buffer) < tensor.size())
                        .thenComparingInt(buffer -> Math.abs(sizes.get(buffer) - tensor.size())));
        if (best.isEmpty()) {
            return create(tensor);
        }
        free.removeIf(best.get()::equals);
        sizes.set(best.get(), Math.max(sizes.get(best.get()), tensor.size()));
        return best.get();
    }

    public int bufferOf(Tensor tensor) {
        return bufferOfTensor[tensor.id()];
    }

    public int bufferCount() {
        return sizes.size();
    }

    /** A buffer's length in elements. */
    public int size(int buffer) {
        return sizes.get(buffer);
    }

    public long bytes() {
        return sizes.stream().mapToLong(size -> (long) Float.BYTES * size).sum();
    }
}
