package dev.tensorgauge.harness.plan;

import dev.tensorgauge.run.StoppingRule;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How long each pass lasts, as plain data that a fork can take.
 *
 * @param warmup an exact count of calls, or null to warm until steady
 * @param iterations an exact count of calls, or null to measure to a precision
 * @param callsNeeded what a budget's percentiles or a set of texts need, for which an open-ended measurement runs past
 *     its cap
 */
public record Pacing(
        @Nullable Integer warmup,
        int minimumWarmup,
        long warmupCapNanos,
        @Nullable Integer iterations,
        double precision,
        long capNanos,
        int callsNeeded) {
    public static final Duration USUAL_WARMUP_CAP = Duration.ofSeconds(8);
    public static final Duration USUAL_CAP = Duration.ofSeconds(5);
    public static final double USUAL_PRECISION = 0.01;

    private static final int LEAST_CALLS = 30;
    private static final Duration LONGEST_FOR_BUDGET = Duration.ofSeconds(75);

    /** Exactly so many measured calls, with the usual caps. */
    public static Pacing counted(@Nullable Integer warmup, int minimumWarmup, int iterations) {
        return new Pacing(
                warmup, minimumWarmup, USUAL_WARMUP_CAP.toNanos(), iterations, USUAL_PRECISION, USUAL_CAP.toNanos(), 1);
    }

    public Pacing needing(long calls) {
        int needed = (int) Math.min(Integer.MAX_VALUE, Math.max(calls, callsNeeded));
        return new Pacing(warmup, minimumWarmup, warmupCapNanos, iterations, precision, capNanos, needed);
    }

    public StoppingRule warmupRule() {
        return warmup != null
                ? StoppingRule.exactly(warmup)
                : StoppingRule.steadyState(minimumWarmup, Duration.ofNanos(warmupCapNanos));
    }

    public StoppingRule measurementRule() {
        if (iterations != null) {
            return StoppingRule.exactly(iterations);
        }
        StoppingRule precise = StoppingRule.precision(precision, LEAST_CALLS, Duration.ofNanos(capNanos));
        return pass -> {
            StoppingRule.Decision decision = precise.decide(pass);
            return decision.calls() == 0
                            && wantsMore(pass.calls(), pass.elapsed().toNanos())
                    ? StoppingRule.exactly(callsNeeded).decide(pass)
                    : decision;
        };
    }

    private boolean wantsMore(long calls, long elapsedNanos) {
        return calls < callsNeeded && elapsedNanos < LONGEST_FOR_BUDGET.toNanos();
    }

    /** Whether a loop under load, which has no precision to stop at, should start another call. */
    public boolean loadGoesOn(long calls, long elapsedNanos) {
        return iterations != null
                ? calls < iterations
                : calls == 0 || elapsedNanos < capNanos || wantsMore(calls, elapsedNanos);
    }
}
