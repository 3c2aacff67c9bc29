package dev.tensorgauge.examples;

import dev.tensorgauge.engine.backend.Backend;
import dev.tensorgauge.engine.backend.BackendProvider;
import dev.tensorgauge.engine.backend.Plan;
import dev.tensorgauge.engine.graph.Activation;
import dev.tensorgauge.engine.graph.GraphBuilder;
import dev.tensorgauge.engine.graph.Stage;
import dev.tensorgauge.engine.graph.Tensor;
import dev.tensorgauge.engine.train.AdamW;
import dev.tensorgauge.engine.train.Gradients;
import dev.tensorgauge.profile.LoadProfile;
import dev.tensorgauge.profile.Span;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;

/** A multi-layer perceptron whose forward pass, gradients and optimizer are three stages of one graph. */
final class Mlp implements AutoCloseable {
    private final Backend backend = BackendProvider.named("cpu").open(1);
    private final Tensor features;
    private final Tensor labels;
    private final Tensor logits;
    private final Tensor loss;
    private final Stage forward;
    private final Stage backward;
    private final AdamW optimizer;
    private final Plan plan;
    private final float[] lossValue = new float[1];

    Mlp(int batchSize, List<Integer> widths, LoadProfile profile) {
        GraphBuilder graph = new GraphBuilder();
        List<Tensor> parameters = new ArrayList<>();
        try (Span _ = profile.phase("build graph")) {
            features = graph.input(batchSize, widths.getFirst());
            labels = graph.indices(batchSize);
            Tensor x = features;
            for (int layer = 1; layer < widths.size(); layer++) {
                Tensor weight = graph.input(x.columns(), widths.get(layer));
                Tensor bias = graph.input(1, widths.get(layer));
                parameters.addAll(List.of(weight, bias));
                x = graph.add(graph.matMul(layer == 1 ? x : graph.activate(x, Activation.GELU), weight), bias);
            }
            logits = graph.output(x);
            loss = graph.output(graph.crossEntropy(logits, labels));
            forward = graph.endStage("forward");

            List<Tensor> gradients = Gradients.of(graph, loss, parameters);
            backward = graph.endStage("backward");

            optimizer = new AdamW(graph, parameters, gradients, 0.003f, 0.01f);
        }
        try (Span _ = profile.phase(LoadProfile.MATERIALIZE)) {
            plan = backend.compile(graph.build());
            RandomGenerator random = new SplittableRandom(2);
            // Biases, which have one row, stay at zero.
            parameters.stream()
                    .filter(parameter -> parameter.rows() > 1)
                    .forEach(weight -> plan.write(weight, initial(weight, random)));
        }
    }

    private static float[] initial(Tensor weight, RandomGenerator random) {
        float[] values = new float[weight.size()];
        for (int i = 0; i < values.length; i++) {
            values[i] = (float) (random.nextGaussian() / Math.sqrt(weight.rows()));
        }
        return values;
    }

    /** Returns the loss. */
    float forward(float[] points, int[] classes) {
        plan.write(features, points);
        plan.write(labels, classes);
        plan.run(forward);
        plan.read(loss, lossValue);
        return lossValue[0];
    }

    void backward() {
        plan.run(backward);
    }

    void update() {
        optimizer.step(plan);
    }

    float[][] logits(float[] points) {
        forward(points, new int[labels.rows()]);
        float[] flat = new float[logits.size()];
        plan.read(logits, flat);
        int classes = logits.columns();
        return IntStream.range(0, logits.rows())
                .mapToObj(row -> Arrays.copyOfRange(flat, row * classes, (row + 1) * classes))
                .toArray(float[][]::new);
    }

    String compute() {
        return backend.compute();
    }

    @Override
    public void close() {
        backend.close();
    }
}
