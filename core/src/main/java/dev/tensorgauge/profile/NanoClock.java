package dev.tensorgauge.profile;

import java.util.concurrent.locks.LockSupport;

/** The source of time for every measurement. Tests supply their own, and so need never sleep. */
@FunctionalInterface
public interface NanoClock {
    NanoClock SYSTEM = System::nanoTime;

    /** Nanoseconds since any fixed moment. */
    long nanoTime();

    /** Returns once {@link #nanoTime} has reached a deadline. */
    default void waitUntil(long deadline) throws InterruptedException {
        // A parked thread wakes some 60 to 200 microseconds late, which would be charged to the model.
        long spinNanos = 200_000;
        for (long left = deadline - nanoTime(); left > 0; left = deadline - nanoTime()) {
            if (Thread.interrupted()) {
                throw new InterruptedException();
            }
            if (left > spinNanos) {
                LockSupport.parkNanos(left - spinNanos);
            } else {
                Thread.onSpinWait();
            }
        }
    }
}
