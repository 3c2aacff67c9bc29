package dev.tensorgauge.onnx;

import ai.onnxruntime.OrtException;
import dev.tensorgauge.model.Evaluator;
import dev.tensorgauge.model.Tokenizer;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/** A text's embedding, as the mean over its real tokens; or its logits. */
record TextEvaluator(SharedSession session, InputMaker inputs, Tokenizer tokenizer) implements Evaluator {
    @Override
    public Evaluator.Output evaluate(String text) throws OrtException {
        int[] own = tokenizer.encode(text).ids();
        int[][] ids = Collections.nCopies(inputs.fixedBatch().orElse(1), own).toArray(int[][]::new);
        Floats output = Floats.of(session, inputs.of(ids));
        if (output.values().length < 2 * ids.length) {
            throw new UnsupportedOperationException(
                    "the model gives one score for a text, which has no direction to compare; use AccuracyMeter on a list of scores");
        }
        if (!isLogits(output)) {
            return embedding(output, ids, 0);
        }
        boolean perToken = output.shape().length == 3;
        int width = perToken ? (int) output.shape()[2] : output.values().length / ids.length;
        float[][] positions = IntStream.range(0, perToken ? (int) Math.min(output.shape()[1], own.length) : 1)
                .mapToObj(position -> Arrays.copyOfRange(output.values(), position * width, (position + 1) * width))
                .toArray(float[][]::new);
        // A classifier's, a tagger's or a masked model's logits predict no next token, and so have no perplexity.
        return new Logits(
                positions, perToken && inputs.isCausal() ? Arrays.copyOfRange(own, 1, own.length) : new int[0]);
    }

    @Override
    public List<Embedding> evaluateTogether(List<String> texts) throws OrtException {
        if (inputs.fixedBatch().isPresent() || !inputs.masks() || inputs.isCausal()) {
            return List.of();
        }
        int[][] ids = texts.stream().map(text -> tokenizer.encode(text).ids()).toArray(int[][]::new);
        Floats output = Floats.of(session, inputs.of(ids));
        return isLogits(output)
                ? List.of()
                : IntStream.range(0, ids.length)
                        .mapToObj(row -> embedding(output, ids, row))
                        .toList();
    }

    private static boolean isLogits(Floats output) {
        return output.name().endsWith("logits");
    }

    private static Embedding embedding(Floats output, int[][] ids, int row) {
        int perRow = output.values().length / ids.length;
        if (output.shape().length != 3) {
            return new Embedding(Arrays.copyOfRange(output.values(), row * perRow, (row + 1) * perRow));
        }
        int width = (int) output.shape()[2];
        int tokens = (int) Math.min(output.shape()[1], ids[row].length);
        float[] mean = new float[width];
        for (int column = 0; column < width; column++) {
            double sum = 0;
            for (int token = 0; token < tokens; token++) {
                sum += output.values()[row * perRow + token * width + column];
            }
            mean[column] = (float) (sum / tokens);
        }
        return new Embedding(mean);
    }

    @Override
    public void close() {
        tokenizer.close();
    }
}
