package dev.tensorgauge.run;

import java.time.Duration;

/** A rule that makes exactly so many calls. */
record ExactCount(int calls) implements StoppingRule {
    @Override
    public Decision decide(Pass pass) {
        long left = calls - pass.calls();
        if (left <= 0) {
            return Decision.STOP;
        }
        return Decision.proceed(
                left,
                pass.calls() == 0
                        ? Duration.ZERO
                        : pass.elapsed().dividedBy(pass.calls()).multipliedBy(left));
    }
}
