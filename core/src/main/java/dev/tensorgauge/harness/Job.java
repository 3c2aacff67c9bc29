package dev.tensorgauge.harness;

import dev.tensorgauge.model.Variant;
import java.util.List;

/**
 * One variant's rows as plain data, so that this JVM or a fresh one can do them.
 *
 * @param replayed the user's texts to use as inputs, if any
 * @param timeLeftNanos of the run's time budget
 */
record Job(
        String model,
        Variant variant,
        List<Case> cases,
        Pacing pacing,
        long seed,
        List<String> replayed,
        long timeoutNanos,
        long timeLeftNanos) {
    Job withCases(List<Case> cases, long timeLeftNanos) {
        return new Job(model, variant, cases, pacing, seed, replayed, timeoutNanos, timeLeftNanos);
    }
}
