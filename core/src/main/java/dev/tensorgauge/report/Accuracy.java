package dev.tensorgauge.report;

import org.jspecify.annotations.Nullable;

/**
 * A precision against fp32, on the same texts. A sample is a text for an encoder, and a position for a decoder.
 *
 * @param batchedCosineSimilarity with the texts in padded batches, for a runtime whose outputs then change
 * @param neighbourOverlap the share of each text's nearest neighbours that stay so
 * @param loss 1 - the lower mean cosine for an encoder, the relative rise in perplexity for a decoder, and the share of changed top classes for other logits
 */
public record Accuracy(
        @Nullable Double mse,
        @Nullable Double rmse,
        @Nullable Double cosineSimilarity,
        @Nullable Double worstCosineSimilarity,
        @Nullable Double batchedCosineSimilarity,
        @Nullable Double maxError,
        @Nullable Double accuracyRetained,
        long samples,
        long nonFiniteSamples,
        @Nullable Double neighbourOverlap,
        @Nullable Double klDivergence,
        @Nullable Double top1Agreement,
        @Nullable Double perplexity,
        @Nullable Double perplexityRatio,
        @Nullable Double loss,
        @Nullable String caveat) {}
