package dev.tensorgauge.harness.measure;

import dev.tensorgauge.harness.plan.Deadline;
import dev.tensorgauge.harness.plan.Hooks;
import dev.tensorgauge.harness.plan.Job;
import dev.tensorgauge.profile.NanoClock;

/** What every pass of one worker has at hand. */
public record Context(Job job, Hooks hooks, Deadline deadline, Pulse pulse, boolean isFork) {
    NanoClock clock() {
        return hooks.clock();
    }
}
