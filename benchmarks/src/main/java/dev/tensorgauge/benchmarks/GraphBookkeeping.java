package dev.tensorgauge.benchmarks;

import dev.tensorgauge.Microbenchmark;
import dev.tensorgauge.engine.graph.Activation;
import dev.tensorgauge.engine.graph.Graph;
import dev.tensorgauge.engine.graph.GraphBuilder;
import dev.tensorgauge.engine.graph.Tensor;
import dev.tensorgauge.engine.train.Gradients;
import dev.tensorgauge.engine.train.Tree;
import dev.tensorgauge.internal.Units;
import dev.tensorgauge.report.MicroReport;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The engine's own host-side costs, on a model of 50 layers and 100 parameters, with nothing evaluated. */
final class GraphBookkeeping {
    private static final int LAYERS = 50;
    private static final int WIDTH = 16;

    private final List<String> names =
            IntStream.range(0, LAYERS).mapToObj(layer -> "layer" + layer).toList();

    // Each parameter stands as its count of rows.
    private final Tree<Integer> tree = Tree.of(names.stream()
            .collect(Collectors.toMap(
                    name -> name, _ -> Tree.of(Map.of("weight", Tree.leaf(WIDTH), "bias", Tree.leaf(1))))));
    private final List<Integer> flat =
            IntStream.range(0, 2 * LAYERS).mapToObj(i -> i % 2 == 0 ? WIDTH : 1).toList();

    private GraphBookkeeping() {}

    static void run() {
        GraphBookkeeping model = new GraphBookkeeping();
        Graph built = model.fromFlatList();
        MicroReport report = new Microbenchmark()
                .add("graph_from_tree", model::fromTree)
                .add("graph_from_flat_list", model::fromFlatList)
                .addLong("structure_hash", built::structureHash)
                .run();
        System.out.print(report);
        System.out.println(
                Units.format("tree_over_flat\t%.2f", report.ratio("graph_from_tree", "graph_from_flat_list")));
    }

    private Graph fromTree() {
        GraphBuilder graph = new GraphBuilder();
        Tree<Tensor> parameters = tree.map(rows -> graph.input(rows, WIDTH));
        Tensor loss = loss(
                graph,
                layer -> parameters.get(names.get(layer), "weight"),
                layer -> parameters.get(names.get(layer), "bias"));
        return finish(graph, Gradients.of(graph, loss, parameters).leaves());
    }

    private Graph fromFlatList() {
        GraphBuilder graph = new GraphBuilder();
        List<Tensor> parameters =
                flat.stream().map(rows -> graph.input(rows, WIDTH)).toList();
        Tensor loss = loss(graph, layer -> parameters.get(2 * layer), layer -> parameters.get(2 * layer + 1));
        return finish(graph, Gradients.of(graph, loss, parameters));
    }

    private static Tensor loss(GraphBuilder graph, IntFunction<Tensor> weight, IntFunction<Tensor> bias) {
        Tensor x = graph.input(8, WIDTH);
        for (int layer = 0; layer < LAYERS; layer++) {
            x = graph.activate(graph.add(graph.matMul(x, weight.apply(layer)), bias.apply(layer)), Activation.RELU);
        }
        return graph.output(graph.crossEntropy(x, graph.indices(8)));
    }

    private static Graph finish(GraphBuilder graph, List<Tensor> gradients) {
        gradients.forEach(graph::output);
        graph.endStage("loss and gradients");
        return graph.build();
    }
}
