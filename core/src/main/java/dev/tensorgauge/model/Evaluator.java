package dev.tensorgauge.model;

import java.util.Optional;

/** Turns a text into the output by which precisions are compared. */
public interface Evaluator extends AutoCloseable {
    Output evaluate(String text) throws Exception;

    /** Why the comparison should be taken with care, if it should. */
    default Optional<String> caveat() {
        return Optional.empty();
    }

    @Override
    default void close() {}

    /** An encoder's or a decoder's output. */
    sealed interface Output {}

    /** One vector for the text. */
    record Embedding(float[] values) implements Output {}

    /**
     * Logits at each position of the text.
     *
     * @param nextTokens the token that really follows each position, as far as one does
     */
    record Logits(float[][] positions, int[] nextTokens) implements Output {}
}
