package dev.tensorgauge.engine.train;

import dev.tensorgauge.engine.backend.Plan;
import dev.tensorgauge.engine.graph.GraphBuilder;
import dev.tensorgauge.engine.graph.Op;
import dev.tensorgauge.engine.graph.Stage;
import dev.tensorgauge.engine.graph.Tensor;
import dev.tensorgauge.internal.Require;
import dev.tensorgauge.model.Role;
import java.util.List;

/** Adam with decoupled weight decay, as nodes of a graph. Its moments live in the plan. */
public final class AdamW {
    private final Tensor step;
    private final Stage stage;
    private final int[] stepNumber = new int[1];

    /** Appends a stage that updates each parameter from its gradient, with PyTorch's default betas and epsilon. */
    public AdamW(
            GraphBuilder graph,
            List<Tensor> parameters,
            List<Tensor> gradients,
            float learningRate,
            float weightDecay) {
        if (parameters.size() != gradients.size()) {
            throw new IllegalArgumentException("got " + parameters.size() + " parameters and " + gradients.size()
                    + " gradients; give one gradient for each");
        }
        Require.positive(learningRate, "the learning rate");
        Op.AdamSettings settings = new Op.AdamSettings(learningRate, 0.9f, 0.999f, 1e-8f, weightDecay);
        step = graph.in("optimizer", Role.OTHER).indices(1);
        for (int i = 0; i < parameters.size(); i++) {
            Tensor parameter = parameters.get(i);
            Tensor mean = graph.input(parameter.rows(), parameter.columns());
            Tensor variance = graph.input(parameter.rows(), parameter.columns());
            graph.append(new Op.AdamUpdate(parameter, gradients.get(i), mean, variance, step, settings));
        }
        stage = graph.endStage("optimizer");
    }

    /** Takes one step with the gradients that the plan last computed. An optimizer counts the steps of one plan. */
    public void step(Plan plan) {
        stepNumber[0]++;
        plan.write(step, stepNumber);
        plan.run(stage);
    }
}
