package dev.tensorgauge.profile;

import dev.tensorgauge.internal.Json;
import org.jspecify.annotations.Nullable;

/**
 * A snapshot of a {@link GenerateProfile}. Milliseconds are means for one request; rates count the whole batch.
 *
 * @param prefillMs up to the first token, without any wait in a queue; the time to first token has that too
 * @param decodeMs from the first token to the last; null if no request had a second
 * @param timePerOutputToken one value for each request: its decode time over its tokens after the first
 * @param tokenGaps every real gap between two tokens, which shows the stalls that a mean hides
 */
public record GenerateTimes(
        double prefillMs,
        @Nullable Double decodeMs,
        @Nullable Double prefillTokensPerSec,
        @Nullable Double decodeTokensPerSec,
        @Nullable Double gemmAttnMs,
        @Nullable Double gemmFfnMs,
        @Nullable Double gemmLmHeadMs,
        LatencyStats timeToFirstToken,
        @Nullable LatencyStats timePerOutputToken,
        @Nullable LatencyStats tokenGaps,
        long prefillNanos,
        long promptTokens,
        long decodedTokens,
        Gemm gemm) {

    /** Time in weight multiplications, summed over the requests that were looked into. */
    public record Gemm(long requests, long attentionNanos, long ffnNanos, long lmHeadNanos) {
        static final Gemm NONE = new Gemm(0, 0, 0, 0);

        Gemm plus(Gemm other) {
            return new Gemm(
                    requests + other.requests,
                    attentionNanos + other.attentionNanos,
                    ffnNanos + other.ffnNanos,
                    lmHeadNanos + other.lmHeadNanos);
        }

        private @Nullable Double millisEach(long nanos) {
            return requests == 0 ? null : nanos / 1e6 / requests;
        }
    }

    static GenerateTimes of(
            LatencyStats first,
            @Nullable LatencyStats perToken,
            @Nullable LatencyStats gaps,
            long prefillNanos,
            long promptTokens,
            long decodedTokens,
            Gemm gemm) {

        long decodeNanos = gaps == null ? 0 : gaps.total().toNanos();
        return new GenerateTimes(
                prefillNanos / 1e6 / first.count(),
                gaps == null ? null : decodeNanos / 1e6 / first.count(),
                rate(promptTokens, prefillNanos),
                rate(decodedTokens, decodeNanos),
                gemm.millisEach(gemm.attentionNanos),
                gemm.millisEach(gemm.ffnNanos),
                gemm.millisEach(gemm.lmHeadNanos),
                first,
                perToken,
                gaps,
                prefillNanos,
                promptTokens,
                decodedTokens,
                gemm);
    }

    private static @Nullable Double rate(long tokens, long nanos) {
        return tokens == 0 || nanos == 0 ? null : tokens * 1e9 / nanos;
    }

    public GenerateTimes merge(GenerateTimes other) {
        return of(
                timeToFirstToken.merge(other.timeToFirstToken),
                LatencyStats.mergeEither(timePerOutputToken, other.timePerOutputToken),
                LatencyStats.mergeEither(tokenGaps, other.tokenGaps),
                prefillNanos + other.prefillNanos,
                promptTokens + other.promptTokens,
                decodedTokens + other.decodedTokens,
                gemm.plus(other.gemm));
    }

    public String toJson() {
        return Json.writeVersioned(1, this);
    }

    public static GenerateTimes fromJson(String json) {
        return Json.readVersioned(json, 1, GenerateTimes.class, "the generate profile");
    }
}
