package dev.tensorgauge.harness.schedule;

import dev.tensorgauge.harness.measure.Progress;
import dev.tensorgauge.harness.plan.Candidate;
import dev.tensorgauge.harness.plan.Failure;
import dev.tensorgauge.harness.worker.Command;
import dev.tensorgauge.harness.worker.Worker;
import org.jspecify.annotations.Nullable;

/** A candidate in a later pass. It is loaded only once it is asked something, and afresh after a failure. */
final class Examinee implements AutoCloseable {
    final Candidate candidate;
    private final Run run;
    private @Nullable Worker worker;

    Examinee(Run run, Candidate candidate) {
        this.run = run;
        this.candidate = candidate;
    }

    /** Tells the listeners of a pass's progress, under the candidate's name. */
    Progress progress() {
        return run.listeners.about((candidate.model().name() + " " + candidate.variant()).strip());
    }

    /** A worker with nothing loaded, and with the user's own heap in place of one that was sized to a budget. */
    Worker start() throws Failure {
        run.deadline.requireTimeLeft();
        return run.start(candidate, run.plan.conduct().forkOptions(), 0);
    }

    <R> R ask(Command<R> command, Progress progress) throws Failure {
        try {
            run.deadline.requireTimeLeft();
            if (worker == null) {
                worker = start();
                worker.call(new Command.Load(candidate.variant(), false));
            }
            return worker.call(command, progress);
        } catch (Failure failure) {
            close();
            throw failure;
        }
    }

    @Override
    public void close() {
        if (worker != null) {
            worker.close();
            worker = null;
        }
    }
}
