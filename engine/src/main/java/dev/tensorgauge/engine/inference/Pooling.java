package dev.tensorgauge.engine.inference;

import dev.tensorgauge.engine.backend.Plan;
import dev.tensorgauge.engine.checkpoint.SentenceSetup;

/** Turns one stage's hidden states into embeddings, with each mode's columns after the last's. For one thread. */
sealed interface Pooling permits HostPooling, DevicePooling {
    /** Called before the stage runs. */
    default void prepare(Plan plan, int[][] sequences) {}

    /** Called after it. */
    void collect(Plan plan, int[][] sequences, float[][] embeddings);

    /** What one of so many tokens is multiplied by, before the sum or the maximum is taken. */
    static float weightOf(SentenceSetup.Mode mode, int position, int count) {
        return switch (mode) {
            case CLS -> position == 0 ? 1 : 0;
            case LASTTOKEN -> position == count - 1 ? 1 : 0;
            case MEAN -> 1f / count;
            case MEAN_SQRT_LEN_TOKENS -> (float) (1 / Math.sqrt(count));
            case WEIGHTEDMEAN -> (position + 1) / (count * (count + 1f) / 2);
            case MAX -> 1;
        };
    }
}
