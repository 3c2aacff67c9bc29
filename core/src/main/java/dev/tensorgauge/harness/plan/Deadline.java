package dev.tensorgauge.harness.plan;

import dev.tensorgauge.profile.NanoClock;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The end of a run's time budget. */
public final class Deadline {
    public static final long NONE = Long.MAX_VALUE;
    public static final String REASON = "the time budget ran out; allow more time";

    private final NanoClock clock;
    private final long begin;
    private final long allowedNanos;

    public Deadline(NanoClock clock, long allowedNanos) {
        this.clock = clock;
        this.allowedNanos = allowedNanos;
        begin = clock.nanoTime();
    }

    public static Deadline of(NanoClock clock, @Nullable Duration allowed) {
        return new Deadline(clock, allowed == null ? NONE : allowed.toNanos());
    }

    public long nanosLeft() {
        return allowedNanos == NONE ? NONE : allowedNanos - (clock.nanoTime() - begin);
    }

    /** The moment at which half of what is left now has gone. */
    public Deadline halfway() {
        return allowedNanos == NONE ? this : new Deadline(clock, nanosLeft() / 2);
    }

    public boolean hasPassed() {
        return nanosLeft() <= 0;
    }

    /** Throws once it has passed, or the run has been interrupted. */
    public void requireTimeLeft() throws Failure {
        if (hasPassed() || Thread.currentThread().isInterrupted()) {
            throw hasPassed() ? Failure.outOfTime() : Failure.interrupted();
        }
    }
}
