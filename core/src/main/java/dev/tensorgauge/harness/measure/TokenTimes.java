package dev.tensorgauge.harness.measure;

import dev.tensorgauge.model.Shape;
import dev.tensorgauge.model.TokenSink;
import dev.tensorgauge.profile.GenerateProfile;
import dev.tensorgauge.profile.NanoClock;

/** When one request's tokens came. They reach a profile only once the request has succeeded. Thread-safe. */
final class TokenTimes implements TokenSink {
    /** A profile that can be told of a request afterwards, since it reads its time from here. */
    static final class Profile {
        private final GenerateProfile profile = new GenerateProfile(() -> this.now);
        private final Shape shape;
        private final int promptLength;
        private long now;

        Profile(Shape shape, int promptLength) {
            this.shape = shape;
            this.promptLength = promptLength;
        }

        synchronized void add(TokenTimes request, long arrival, long start) {
            now = start;
            profile.beginRequest(shape.batchSize(), promptLength, arrival);
            for (long moment : request.moments) {
                now = moment;
                profile.token();
            }
            profile.endRequest();
        }

        GenerateProfile figures() {
            return profile;
        }
    }

    private final NanoClock clock;
    private final long[] moments;
    private int count;

    TokenTimes(NanoClock clock, int expected) {
        this.clock = clock;
        moments = new long[expected];
    }

    synchronized void clear() {
        count = 0;
    }

    @Override
    public synchronized void token() {
        if (count < moments.length) {
            moments[count] = clock.nanoTime();
        }
        count++;
    }

    synchronized void requireAll() {
        if (count != moments.length) {
            throw new IllegalStateException("the generator gave " + count + " tokens of the " + moments.length
                    + " asked for; make it ignore end-of-text");
        }
    }
}
