package dev.tensorgauge.engine.inference;

import dev.tensorgauge.engine.checkpoint.SentenceSetup;
import java.util.Arrays;

/** Turns one sequence's hidden states into its embedding. For one thread. */
final class Pooling {
    private static final double LEAST_NORM = 1e-12;

    private final SentenceSetup.Mode[] modes;
    private final boolean normalize;
    private final int width;
    private final float[] token;
    private final float[] pooled;

    Pooling(SentenceSetup setup, int width) {
        this.modes = setup.modes().toArray(SentenceSetup.Mode[]::new);
        this.normalize = setup.normalize();
        this.width = width;
        token = new float[width];
        pooled = new float[width];
    }

    int outputWidth() {
        return modes.length * width;
    }

    void pool(float[] hidden, int firstRow, int count, float[] embedding) {
        for (int index = 0; index < modes.length; index++) {
            SentenceSetup.Mode mode = modes[index];
            Arrays.fill(pooled, mode == SentenceSetup.Mode.MAX ? Float.NEGATIVE_INFINITY : 0);
            for (int i = 0; i < count; i++) {
                // The JIT vectorizes a loop only if its arrays are indexed alike, hence the copy.
                System.arraycopy(hidden, (firstRow + i) * width, token, 0, width);
                take(mode, i, count);
            }
            System.arraycopy(pooled, 0, embedding, index * width, width);
        }
        if (normalize) {
            normalize(embedding);
        }
    }

    private void take(SentenceSetup.Mode mode, int position, int count) {
        switch (mode) {
            case CLS -> add(position == 0 ? 1 : 0);
            case LASTTOKEN -> add(position == count - 1 ? 1 : 0);
            case MEAN -> add(1f / count);
            case MEAN_SQRT_LEN_TOKENS -> add((float) (1 / Math.sqrt(count)));
            case WEIGHTEDMEAN -> add((position + 1) / (count * (count + 1f) / 2));
            case MAX -> {
                for (int column = 0; column < width; column++) {
                    pooled[column] = Math.max(pooled[column], token[column]);
                }
            }
        }
    }

    private void add(float weight) {
        for (int column = 0; column < width; column++) {
            pooled[column] += weight * token[column];
        }
    }

    private static void normalize(float[] embedding) {
        double squares = 0;
        for (float value : embedding) {
            squares += (double) value * value;
        }
        float factor = (float) (1 / Math.max(LEAST_NORM, Math.sqrt(squares)));
        for (int i = 0; i < embedding.length; i++) {
            embedding[i] *= factor;
        }
    }
}
