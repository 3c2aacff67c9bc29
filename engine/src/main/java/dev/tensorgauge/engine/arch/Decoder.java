package dev.tensorgauge.engine.arch;

import dev.tensorgauge.engine.graph.Tensor;

/** An architecture that predicts the next token. */
public sealed interface Decoder extends Architecture permits Gpt2, Llama, Phi {
    String HEAD = "lm_head";

    /**
     * What is asked of every decoder besides its forward pass.
     *
     * @param words the name of the word table
     * @param tiesHead whether the config says that the word table is the head too
     */
    record Outline(String prefix, String words, int vocabulary, int maxTokens, boolean tiesHead) {}

    Outline outline();

    default String words() {
        return outline().words();
    }

    @Override
    default String prefix() {
        return outline().prefix();
    }

    @Override
    default int vocabulary() {
        return outline().vocabulary();
    }

    @Override
    default int maxTokens() {
        return outline().maxTokens();
    }

    /** The final norm and the head, for whichever rows of the hidden states are wanted. */
    Tensor logits(Net net, Tensor hidden);
}
