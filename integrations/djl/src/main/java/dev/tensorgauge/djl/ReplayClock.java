package dev.tensorgauge.djl;

import dev.tensorgauge.profile.NanoClock;
import org.jspecify.annotations.Nullable;

/** The system's clock, which one thread can set back for itself, to tell a monitor of a step that is already over. */
final class ReplayClock implements NanoClock {
    private volatile @Nullable Thread replaying;
    private long then;

    @Override
    @SuppressWarnings("ReferenceEquality")
    public long nanoTime() {
        return Thread.currentThread() == replaying ? then : System.nanoTime();
    }

    void setTo(long nanoTime) {
        then = nanoTime;
        replaying = Thread.currentThread();
    }

    void advance(long nanos) {
        then += nanos;
    }

    void resume() {
        replaying = null;
    }
}
