package dev.tensorgauge.examples;

import dev.tensorgauge.Benchmark;
import dev.tensorgauge.engine.Pretrained;
import dev.tensorgauge.engine.Session;
import java.time.Duration;

/** Measures a Hugging Face checkpoint: the hub id or folder in the first argument, or else MiniLM's shape. */
public final class Lesson02Checkpoint {
    public static void main(String[] arguments) {
        Pretrained model = arguments.length > 0
                ? Pretrained.of(arguments[0])
                : Pretrained.of("minilm-l6").withRandomWeights();

        System.out.println(Benchmark.of(model)
                .batchSizes(1, 2)
                .sequenceLengths(16)
                .measureFor(Duration.ofMillis(300))
                .run());

        // The same model can simply be run.
        try (Session session = model.open()) {
            float[] embedding = session.infer(new int[] {101, 23, 102})[0];
            System.out.println(embedding.length + " dimensions, computed on "
                    + session.compute().orElseThrow());
        }
    }
}
