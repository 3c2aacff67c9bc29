package dev.tensorgauge.onnx;

import ai.onnxruntime.OrtException;
import dev.tensorgauge.model.Evaluator;
import dev.tensorgauge.model.Shape;
import java.util.Optional;
import java.util.SplittableRandom;

/** For a model that takes no text: each text only seeds an input. */
record NoiseEvaluator(SharedSession session, InputMaker inputs) implements Evaluator {
    @Override
    public Evaluator.Output evaluate(String text) throws OrtException {
        InputMaker.Feed feed = inputs.random(inputs.complete(Shape.of(1)), new SplittableRandom(text.hashCode()));
        return new Embedding(Floats.of(session, feed).values());
    }

    @Override
    public boolean givesLoss() {
        return false;
    }

    @Override
    public Optional<String> caveat() {
        return Optional.of(
                "accuracy was measured on random inputs, which says little and meets no budget; use AccuracyMeter on real ones");
    }
}
