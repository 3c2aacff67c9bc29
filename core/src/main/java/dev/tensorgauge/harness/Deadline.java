package dev.tensorgauge.harness;

import dev.tensorgauge.profile.NanoClock;

/** The end of a run's time budget. */
final class Deadline {
    static final long NONE = Long.MAX_VALUE;
    static final String REASON = "the time budget ran out; allow more time";

    private final NanoClock clock;
    private final long begin;
    private final long allowedNanos;

    Deadline(NanoClock clock, long allowedNanos) {
        this.clock = clock;
        this.allowedNanos = allowedNanos;
        begin = clock.nanoTime();
    }

    long nanosLeft() {
        return allowedNanos == NONE ? NONE : allowedNanos - (clock.nanoTime() - begin);
    }

    boolean hasPassed() {
        return nanosLeft() <= 0;
    }
}
