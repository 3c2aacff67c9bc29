package dev.tensorgauge.engine.arch;

import dev.tensorgauge.engine.graph.Tensor;

/** An architecture that predicts the next token. */
public sealed interface Decoder extends Architecture permits Gpt2, Llama, Phi {
    String HEAD = "lm_head";

    /** The name of the word table. */
    String words();

    /** Whether the config says that the word table is the head too. */
    boolean tiesHead();

    /** The final norm and the head, for whichever rows of the hidden states are wanted. */
    Tensor logits(Net net, Tensor hidden);
}
