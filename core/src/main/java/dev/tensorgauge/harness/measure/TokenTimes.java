package dev.tensorgauge.harness.measure;

import dev.tensorgauge.internal.Require;
import dev.tensorgauge.model.TokenSink;
import dev.tensorgauge.model.TokenSource;
import dev.tensorgauge.profile.NanoClock;
import java.util.Arrays;

/** When one request's tokens came. They reach a {@link TokenLog} only once the request has succeeded. Thread-safe. */
final class TokenTimes implements TokenSink {
    // A generator that never stops must not fill the heap before it times out.
    private static final int MOST_CHUNKS = 1 << 20;

    private final NanoClock clock;
    private final int expected;
    private final boolean isExact;

    private boolean wasSent;
    private long sent;

    // Read by the log, under this lock.
    long[] moments;
    int chunks;
    int promptTokens;
    int outputTokens;
    TokenSource source;

    TokenTimes(NanoClock clock, int expected, boolean isExact) {
        this.clock = clock;
        this.expected = expected;
        this.isExact = isExact;
        moments = new long[isExact ? expected : 16];
        source = isExact ? TokenSource.EXACT : TokenSource.CHUNKS;
    }

    /** For the next call. A stream that was given up may still be writing to its own, so only exact ones are used again. */
    synchronized TokenTimes cleared() {
        chunks = 0;
        wasSent = false;
        return isExact ? this : new TokenTimes(clock, expected, false);
    }

    @Override
    public synchronized void sending() {
        if (chunks == 0) {
            wasSent = true;
            sent = clock.nanoTime();
        }
    }

    /** When the request left, which is when its call began unless the workload has said otherwise. */
    synchronized long sentAt(long callStart) {
        return wasSent ? sent : callStart;
    }

    @Override
    public synchronized void token() {
        long now = clock.nanoTime();
        if (chunks == moments.length && !isExact && chunks < MOST_CHUNKS) {
            moments = Arrays.copyOf(moments, 2 * chunks);
        }
        if (chunks < moments.length) {
            moments[chunks] = now;
        }
        chunks++;
    }

    @Override
    public synchronized void counted(int prompt, int output, TokenSource from) {
        if (!isExact) {
            promptTokens = Require.atLeast(0, prompt, "the count of prompt tokens");
            outputTokens = Require.atLeast(0, output, "the count of output tokens");
            source = from;
        }
    }

    synchronized void requireAll() {
        if (isExact && chunks != expected) {
            throw new IllegalStateException("the generator gave " + chunks + " tokens of the " + expected
                    + " asked for; make it ignore end-of-text");
        }
        if (chunks > moments.length) {
            throw new IllegalStateException(
                    "the generator gave over " + MOST_CHUNKS + " chunks; make it heed the most that it is asked for");
        }
    }
}
