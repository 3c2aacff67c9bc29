package dev.tensorgauge.engine.inference;

import dev.tensorgauge.engine.arch.Architecture;
import dev.tensorgauge.engine.arch.Decoder;
import dev.tensorgauge.engine.arch.Encoder;
import dev.tensorgauge.engine.backend.Backend;
import dev.tensorgauge.engine.checkpoint.SentenceSetup;
import dev.tensorgauge.engine.weights.Scheme;
import dev.tensorgauge.internal.Require;
import dev.tensorgauge.model.TokenSink;
import java.util.Set;

/** An architecture whose weights are on a backend. */
public record Network(
        String name, Architecture architecture, boolean tied, Scheme scheme, SentenceSetup sentences, Backend backend) {
    /** Throws {@link IllegalArgumentException} for a sequence that the architecture has no positions for. */
    public static void checkLength(String name, Architecture architecture, int length, int newTokens) {
        int most = architecture.maxTokens();
        // The last token that is generated is never fed back, and so takes no position.
        long extra = Math.max(0, newTokens - 1);
        if (length + extra > most) {
            throw new IllegalArgumentException(
                    "sequence length " + length + (newTokens > 0 ? " with " + newTokens + " new tokens" : "")
                            + " is over the " + most + " positions of " + name + "; "
                            + (extra < most ? "use " + (most - extra) + " or less" : "generate fewer"));
        }
    }

    /** Throws {@link IllegalArgumentException} for ids that the model can't take. */
    public void check(int[][] sequences, int newTokens) {
        Require.atLeast(1, sequences.length, "the count of sequences");
        for (int[] ids : sequences) {
            checkLength(
                    name, architecture, Require.atLeast(1, ids.length, "the count of tokens in a sequence"), newTokens);
            for (int id : ids) {
                if (id < 0 || id >= architecture.vocabulary()) {
                    throw new IllegalArgumentException("token id " + id + " is outside the vocabulary of " + name
                            + "; use 0 to " + (architecture.vocabulary() - 1));
                }
            }
        }
    }

    /** Compiles calls on batches whose longest sequence has one of these lengths. */
    public Program compile(int batch, Set<Integer> lengths, int newTokens) {
        return switch (architecture) {
            case Encoder encoder -> new EncoderProgram(this, encoder, batch, lengths);
            case Decoder decoder -> new DecoderProgram(this, decoder, batch, lengths, newTokens, false);
        };
    }

    /** A decoder's logits at every position of one sequence. */
    public float[][] allLogits(Decoder decoder, int[] ids) {
        try (Program program = new DecoderProgram(this, decoder, 1, Set.of(ids.length), 0, true)) {
            return (float[][]) program.run(new int[][] {ids}, TokenSink.NONE);
        }
    }
}
