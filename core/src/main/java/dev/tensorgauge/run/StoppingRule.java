package dev.tensorgauge.run;

import dev.tensorgauge.internal.Require;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Decides when a warm-up or a measurement has gone on long enough. It is asked before the first call, and after each
 * window.
 */
@FunctionalInterface
public interface StoppingRule {
    Decision decide(Pass pass);

    /** Stops after exactly so many calls. */
    static StoppingRule exactly(int calls) {
        return new ExactCount(Require.atLeast(0, calls, "the count of calls"));
    }

    /** Stops when time, JIT compilation and allocation have all settled, or else at the cap. */
    static StoppingRule steadyState(int minimumCalls, Duration cap) {
        return new SteadyState(
                Require.atLeast(0, minimumCalls, "the least count of calls"), Require.positive(cap, "the time cap"));
    }

    /** Stops when the median is known to within a fraction of itself, or else at the cap. */
    static StoppingRule precision(double fraction, int minimumCalls, Duration cap) {
        return new TargetPrecision(
                Require.fraction(fraction, "the target precision"),
                Require.atLeast(1, minimumCalls, "the least count of calls"),
                Require.positive(cap, "the time cap"));
    }

    /** A pass so far. */
    interface Pass {
        long calls();

        Duration elapsed();

        /** The latest windows, oldest first. */
        List<Window> windows();

        /** The calls' durations in order, thinned at random if there were very many. */
        double[] durationsMs();
    }

    /**
     * About 0.2 s of calls, or one call if that takes longer.
     *
     * @param compileMillis time in compilations that ended in it
     * @param allocatedBytes on all threads
     */
    record Window(
            long calls,
            long nanos,
            double medianNanos,
            @Nullable Long compileMillis,
            @Nullable Long allocatedBytes) {}

    /**
     * A rule's answer.
     *
     * @param calls the most to make before asking again; 0 stops
     * @param timeLeft an estimate, for the progress bar
     * @param warning why the rule stopped without being met, with the remedy
     */
    record Decision(long calls, Duration timeLeft, @Nullable String warning) {
        public static final Decision STOP = new Decision(0, Duration.ZERO, null);

        public static Decision proceed(Duration timeLeft) {
            return proceed(Long.MAX_VALUE, timeLeft);
        }

        public static Decision proceed(long calls, Duration timeLeft) {
            return new Decision(calls, timeLeft, null);
        }

        public static Decision giveUp(String warning) {
            return new Decision(0, Duration.ZERO, warning);
        }
    }
}
