package dev.tensorgauge.harness.plan;

import dev.tensorgauge.profile.NanoClock;
import dev.tensorgauge.run.StoppingRule;
import org.jspecify.annotations.Nullable;

/** The user's own objects that a measurement calls, which only this JVM can be given. */
public record Hooks(
        NanoClock clock,
        @Nullable StoppingRule warmupRule,
        @Nullable StoppingRule measurementRule) {
    public static final Hooks NONE = new Hooks(NanoClock.SYSTEM, null, null);

    /** Only then do the machine's own counters, and waits in real time, mean anything. */
    public boolean isRealTime() {
        return clock.equals(NanoClock.SYSTEM);
    }
}
