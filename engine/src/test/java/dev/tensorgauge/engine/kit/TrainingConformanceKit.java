package dev.tensorgauge.engine.kit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tensorgauge.engine.graph.Activation;
import dev.tensorgauge.engine.graph.Graph;
import dev.tensorgauge.engine.graph.Op;
import dev.tensorgauge.engine.graph.Stage;
import dev.tensorgauge.engine.graph.Tensor;
import dev.tensorgauge.engine.train.AdamW;
import dev.tensorgauge.engine.train.Gradients;
import dev.tensorgauge.engine.train.Tree;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What a backend must also pass if it runs the ops of a training step. */
public abstract class TrainingConformanceKit extends ConformanceKit {
    @Test
    void matMul() {
        for (int form = 0; form < 4; form++) {
            boolean turnA = form % 2 == 1;
            boolean turnB = form > 1;
            out(new Op.MatMul(
                    turnA ? graph.input(130, 131) : graph.input(131, 130),
                    turnA,
                    turnB ? graph.input(67, 130) : graph.input(130, 67),
                    turnB));
        }
        check();
    }

    @ParameterizedTest
    @EnumSource(Activation.class)
    void gradientsAgreeWithFiniteDifferences(Activation activation) {
        inputScale = 0.7;
        Tree<Tensor> parameters = Tree.of(Map.of(
                "w",
                Tree.leaf(graph.input(4, 4)),
                "head",
                Tree.of(Map.of("w", Tree.leaf(graph.input(3, 4)), "b", Tree.leaf(graph.input(1, 3))))));
        // One weight is used twice, once of them transposed, and the residual sends a gradient two ways.
        Tensor first = graph.activate(graph.matMul(graph.input(5, 4), parameters.get("w")), activation);
        Tensor turned = graph.append(new Op.MatMul(parameters.get("w"), true, first, true));
        Tensor logits = graph.add(
                graph.append(new Op.MatMul(turned, true, parameters.get("head", "w"), true)),
                parameters.get("head", "b"));
        Tensor loss = graph.crossEntropy(
                graph.add(logits, graph.activate(logits, activation)), indices(5, _ -> random.nextInt(3)));
        Stage forward = graph.endStage("forward");
        List<Tensor> gradients = Gradients.of(graph, loss, parameters).leaves();
        gradients.forEach(graph::output);
        Stage backward = graph.endStage("backward");
        Graph built = compile();
        fillInputs(built);
        plan.run(forward);
        plan.run(backward);
        for (int i = 0; i < gradients.size(); i++) {
            double[][] values = reference.tensors.get(parameters.leaves().get(i));
            double[] slopes = IntStream.range(0, gradients.get(i).size())
                    .mapToDouble(at -> {
                        double[] row = values[at / values[0].length];
                        double original = row[at % row.length];
                        DoubleUnaryOperator lossAt = value -> {
                            row[at % row.length] = value;
                            reference.run(built.nodesOf(forward));
                            row[at % row.length] = original;
                            return reference.tensors.get(loss)[0][0];
                        };
                        return (lossAt.applyAsDouble(original + 1e-6) - lossAt.applyAsDouble(original - 1e-6)) / 2e-6;
                    })
                    .toArray();
            assertThat(Tiny.relativeError(read(gradients.get(i)), slopes)).isLessThan(TOLERANCE);
        }
    }

    @Test
    void adamW() {
        Tensor parameter = graph.input(1, 2);
        Tensor gradient = graph.input(1, 2);
        AdamW optimizer = new AdamW(graph, List.of(parameter), List.of(gradient), 0.1f, 0.5f);
        compile();
        write(parameter, new double[][] {{1, -2}});
        for (double[] step : new double[][] {{0.5, -1}, {-0.25, 3}, {2, 0}}) {
            write(gradient, new double[][] {step});
            optimizer.step(plan);
        }
        // From torch.optim.AdamW(lr=0.1, weight_decay=0.5) on the same gradients.
        assertThat(Tiny.relativeError(read(parameter), new double[] {0.6747582194987607, -1.7096490519920473}))
                .isLessThan(TOLERANCE);
    }
}
