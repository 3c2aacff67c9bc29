package dev.tensorgauge.report;

import org.jspecify.annotations.Nullable;

/**
 * A precision against fp32, on the same texts. A sample is a text for an encoder, and a position for a decoder.
 *
 * @param neighbourOverlap the share of each text's nearest neighbours that stay so
 * @param loss 1 - cosine for an encoder, and the relative rise in perplexity for a decoder
 */
public record Accuracy(
        @Nullable Double mse,
        @Nullable Double rmse,
        @Nullable Double cosineSimilarity,
        @Nullable Double worstCosineSimilarity,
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
