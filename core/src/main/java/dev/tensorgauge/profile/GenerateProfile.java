package dev.tensorgauge.profile;

import dev.tensorgauge.internal.Require;
import java.time.Duration;
import java.util.Optional;

/**
 * Times token generation: call {@link #beginRequest}, {@link #token} as each token appears, and {@link #endRequest}.
 * It follows one request at a time, whose calls may come from any thread; give each concurrent caller its own, and
 * merge their snapshots.
 */
public final class GenerateProfile {
    private final NanoClock clock;
    private LatencyStats.Builder firstTokens = new LatencyStats.Builder();
    private LatencyStats.Builder perToken = new LatencyStats.Builder();
    private LatencyStats.Builder gaps = new LatencyStats.Builder();
    private long prefillNanos;
    private long promptTokens;
    private long decodedTokens;
    private GenerateTimes.Gemm gemm = GenerateTimes.Gemm.NONE;

    // The request in progress; a batch size of 0 means none.
    private int batchSize;
    private int promptLength;
    private int tokens;
    private long began;
    private long previous;
    private long firstTokenAt;

    public GenerateProfile() {
        this(NanoClock.SYSTEM);
    }

    public GenerateProfile(NanoClock clock) {
        this.clock = clock;
    }

    /** Begins a request now; {@code promptLength} is the tokens in each prompt, or 0 if unknown. */
    public void beginRequest(int batchSize, int promptLength) {
        beginRequest(batchSize, promptLength, clock.nanoTime());
    }

    /**
     * Begins a request that arrived at a given reading of the clock, so that its wait in a queue counts towards the
     * first token.
     */
    public synchronized void beginRequest(int batchSize, int promptLength, long arrival) {
        this.batchSize = Require.atLeast(1, batchSize, "batch size");
        this.promptLength = Require.atLeast(0, promptLength, "prompt length");
        tokens = 0;
        previous = arrival;
        began = clock.nanoTime();
    }

    /** One more token is ready, for every sample of the batch. */
    public synchronized void token() {
        if (batchSize == 0) {
            throw new IllegalStateException("a token came with no request in progress; call beginRequest first");
        }
        long now = clock.nanoTime();
        long waited = Math.max(0, now - previous);
        if (tokens++ == 0) {
            firstTokens.addNanos(waited);
            promptTokens += (long) batchSize * promptLength;
            prefillNanos += Math.min(waited, Math.max(0, now - began));
            firstTokenAt = now;
        } else {
            gaps.addNanos(waited);
            decodedTokens += batchSize;
        }
        previous = now;
    }

    /** Ends the request, and returns how many tokens it gave. */
    public synchronized int endRequest() {
        int count = tokens;
        endRequest(count);
        return count;
    }

    /** Ends a request whose calls of {@link #token} were chunks, which held so many tokens in all. */
    public synchronized void endRequest(int count) {
        if (tokens > 1 && count > 1) {
            perToken.addNanos(Math.max(0, previous - firstTokenAt) / (count - 1));
            decodedTokens += (long) batchSize * (count - tokens);
        }
        batchSize = 0;
        tokens = 0;
    }

    /** Adds the time that one request spent multiplying by weights, by the part of the model. */
    public synchronized void addGemm(Duration attention, Duration ffn, Duration lmHead) {
        gemm = gemm.plus(new GenerateTimes.Gemm(1, attention.toNanos(), ffn.toNanos(), lmHead.toNanos()));
    }

    /** Empty before the first token. */
    public synchronized Optional<GenerateTimes> snapshot() {
        return firstTokens
                .build()
                .map(first -> GenerateTimes.of(
                        first,
                        perToken.build().orElse(null),
                        gaps.build().orElse(null),
                        prefillNanos,
                        promptTokens,
                        decodedTokens,
                        gemm));
    }

    public synchronized void reset() {
        firstTokens = new LatencyStats.Builder();
        perToken = new LatencyStats.Builder();
        gaps = new LatencyStats.Builder();
        prefillNanos = 0;
        promptTokens = 0;
        decodedTokens = 0;
        gemm = GenerateTimes.Gemm.NONE;
    }
}
