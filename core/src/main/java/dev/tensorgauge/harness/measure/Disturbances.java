package dev.tensorgauge.harness.measure;

import dev.tensorgauge.internal.Container;
import dev.tensorgauge.internal.Jvm;

/**
 * Notices what else the JVM did. Its counters are read between calls, so a counter that moved belongs to the call
 * in between, with no need to match one clock with another. Not thread-safe.
 */
final class Disturbances {
    static final int GC = 1;
    static final int COMPILATION = 2;
    static final int THROTTLING = 4;

    private long pauses = Jvm.gcPauses();
    private long compileMillis = Jvm.compileMillis();
    private long throttledPeriods = Container.current().throttledPeriods();
    private long pauseSeenAt;
    private long compilationSeenAt;

    Disturbances(long now) {
        pauseSeenAt = now;
        compilationSeenAt = now;
    }

    /** Reads the counters, and dates any change to this moment. */
    void look(long now) {
        long pausesNow = Jvm.gcPauses();
        long compileMillisNow = Jvm.compileMillis();
        pauseSeenAt = pausesNow == pauses ? pauseSeenAt : now;
        compilationSeenAt = compileMillisNow == compileMillis ? compilationSeenAt : now;
        pauses = pausesNow;
        compileMillis = compileMillisNow;
    }

    /** What was seen after a moment. */
    int since(long moment) {
        return (pauseSeenAt - moment > 0 ? GC : 0) | (compilationSeenAt - moment > 0 ? COMPILATION : 0);
    }

    /** Whether the container was throttled since this was last asked. It reads files, so ask once a window. */
    boolean throttled() {
        long before = throttledPeriods;
        throttledPeriods = Container.current().throttledPeriods();
        return throttledPeriods > before;
    }
}
