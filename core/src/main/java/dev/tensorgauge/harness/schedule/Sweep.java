package dev.tensorgauge.harness.schedule;

import dev.tensorgauge.harness.judge.Advisor;
import dev.tensorgauge.harness.plan.Candidate;
import dev.tensorgauge.harness.plan.Outcome;
import dev.tensorgauge.harness.plan.Plan;
import dev.tensorgauge.report.Report;
import java.util.List;

/** A benchmark or a suite: every row of every model, then accuracy and quality, then the judgement. */
public final class Sweep {
    private Sweep() {}

    public static Report run(Plan plan) {
        List<Candidate> candidates = plan.candidates();
        try (Run run = new Run(plan, candidates)) {
            run.listeners.runStarted((int) Scheduler.rowsOf(candidates).count());
            LaterPasses later = new LaterPasses(run, candidates);
            List<Outcome> outcomes = later.withScores(later.withBreakdowns(Scheduler.measure(run, candidates)));
            return run.finish(Advisor.advise(candidates, outcomes, plan.goals()));
        }
    }
}
