package dev.tensorgauge.harness.measure;

import dev.tensorgauge.harness.plan.Deadline;
import dev.tensorgauge.harness.plan.Failure;
import dev.tensorgauge.harness.plan.Hooks;
import dev.tensorgauge.harness.plan.Job;
import dev.tensorgauge.profile.NanoClock;
import dev.tensorgauge.quality.Evaluation;

/** What every pass of one worker has at hand. */
public record Context(Job job, Hooks hooks, Deadline deadline, Pulse pulse, boolean isFork) {
    NanoClock clock() {
        return hooks.clock();
    }

    /** For a pass that begins now: shows that it is alive, tells its time left, and ends it with the time budget. */
    Evaluation.Watcher watcher(String phase, Progress progress) {
        long began = clock().nanoTime();
        return share -> {
            pulse.beat();
            progress.report(phase, (long) ((clock().nanoTime() - began) * (1 - share) / share));
            if (deadline.hasPassed() && share < 1) {
                throw Failure.outOfTime();
            }
        };
    }
}
