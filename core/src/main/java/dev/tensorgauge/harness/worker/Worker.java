package dev.tensorgauge.harness.worker;

import dev.tensorgauge.harness.measure.Context;
import dev.tensorgauge.harness.measure.Progress;
import dev.tensorgauge.harness.measure.Pulse;
import dev.tensorgauge.harness.plan.Deadline;
import dev.tensorgauge.harness.plan.Failure;
import dev.tensorgauge.harness.plan.Hooks;
import dev.tensorgauge.harness.plan.Job;
import dev.tensorgauge.model.Model;
import dev.tensorgauge.model.ModelRecipe;
import dev.tensorgauge.report.Environment;
import dev.tensorgauge.run.ForkOptions;
import java.util.Optional;

/**
 * One instance of a model, in this JVM or in a fork, which does as it is told. Every command ends: with its reply, or
 * with a failure once it has outlasted the timeout or the time budget.
 */
public sealed interface Worker extends AutoCloseable permits LocalWorker, ForkWorker {
    static Worker inThisJvm(Model model, Job job, Hooks hooks, Deadline deadline) {
        return new LocalWorker(() -> model, new Context(job, hooks, deadline, new Pulse(), false));
    }

    static Worker inAFork(ModelRecipe recipe, ForkOptions options, Job job, Deadline deadline) throws Failure {
        return new ForkWorker(recipe, options, job, deadline);
    }

    <R> R call(Command<R> command, Progress progress) throws Failure;

    default <R> R call(Command<R> command) throws Failure {
        return call(command, Progress.NONE);
    }

    /** Whether it crashed, or is stuck in a command, and so takes no more. */
    boolean isLost();

    /** A fork's, once it has answered. */
    Optional<Environment> environment();

    @Override
    void close();
}
