package dev.tensorgauge.harness.measure;

import java.util.concurrent.atomic.AtomicLong;

/** Signs of life from the thread that measures, for a guard on another. Giving one allocates nothing. */
public final class Pulse {
    private final AtomicLong count = new AtomicLong();

    void callBegins() {
        count.setOpaque((count.getPlain() + 1) | 1);
    }

    /** Any other step forward, such as the end of a call. */
    public void beat() {
        count.setOpaque((count.getPlain() | 1) + 1);
    }

    /** Changes with each sign of life. */
    public long read() {
        return count.getOpaque();
    }

    public static boolean isInACall(long reading) {
        return reading % 2 == 1;
    }
}
