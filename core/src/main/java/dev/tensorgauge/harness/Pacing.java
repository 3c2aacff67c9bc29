package dev.tensorgauge.harness;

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
    private static final int LEAST_CALLS = 30;
    private static final Duration LONGEST_FOR_BUDGET = Duration.ofSeconds(60);

    Pacing needing(int calls) {
        return new Pacing(
                warmup, minimumWarmup, warmupCapNanos, iterations, precision, capNanos, Math.max(calls, callsNeeded));
    }

    StoppingRule warmupRule() {
        return warmup != null
                ? StoppingRule.exactly(warmup)
                : StoppingRule.steadyState(minimumWarmup, Duration.ofNanos(warmupCapNanos));
    }

    StoppingRule measurementRule() {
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
    boolean loadGoesOn(long calls, long elapsedNanos) {
        return iterations != null
                ? calls < iterations
                : calls == 0 || elapsedNanos < capNanos || wantsMore(calls, elapsedNanos);
    }
}
