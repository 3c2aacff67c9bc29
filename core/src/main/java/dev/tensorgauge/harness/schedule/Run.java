package dev.tensorgauge.harness.schedule;

import static java.util.Objects.requireNonNullElse;

import dev.tensorgauge.harness.judge.Judgement;
import dev.tensorgauge.harness.plan.Candidate;
import dev.tensorgauge.harness.plan.Deadline;
import dev.tensorgauge.harness.plan.Failure;
import dev.tensorgauge.harness.plan.Job;
import dev.tensorgauge.harness.plan.Outcome;
import dev.tensorgauge.harness.plan.Plan;
import dev.tensorgauge.harness.worker.Worker;
import dev.tensorgauge.profile.NanoClock;
import dev.tensorgauge.report.Environment;
import dev.tensorgauge.report.Provenance;
import dev.tensorgauge.report.Report;
import dev.tensorgauge.report.Result;
import dev.tensorgauge.report.Status;
import dev.tensorgauge.run.BenchmarkException;
import dev.tensorgauge.run.ForkOptions;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the parts of one sweep or search share, from its start to its report. */
final class Run implements AutoCloseable {
    private static final String SPANS_COMMITS =
            "the run was resumed after the checkout had changed, so its rows may be of different code, and it names no commit";

    final Plan plan;
    final Deadline deadline;
    final Listeners listeners;
    final Journal journal;
    final Random order;
    private final String timestamp =
            Instant.now().truncatedTo(ChronoUnit.SECONDS).toString();
    private final Environment here = Environment.current();
    private final Provenance.@Nullable Commit commit;
    private final boolean spansCommits;
    private @Nullable Environment ofForks;

    Run(Plan plan, List<Candidate> candidates) {
        this.plan = plan;
        Provenance.Commit checkedOut = Origins.commit(plan.conduct().project()).orElse(null);
        NanoClock clock = plan.conduct().hooks().clock();
        deadline = Deadline.of(clock, plan.conduct().timeBudget());
        listeners = new Listeners(plan.conduct().listeners(), clock, deadline);
        journal = new Journal(plan, candidates, timestamp, here);
        spansCommits = journal.holdsWorkOfAnotherCommitThan(checkedOut);
        commit = spansCommits ? null : checkedOut;
        // Hashing the weights must wait until the rows are measured.
        journal.recordProvenance(Origins.of(plan, commit, List.of()));
        order = new Random(plan.job().seed());
    }

    /** A worker in this JVM, or in a fork with these options if the candidate is forked. */
    Worker start(Candidate candidate, ForkOptions options, int fork) throws Failure {
        Job job = candidate.job().inFork(fork);
        return candidate.forking().count() == 0
                ? Worker.inThisJvm(candidate.model(), job, plan.conduct().hooks(), deadline)
                : Worker.inAFork(candidate.model().recipe().orElseThrow(), options, job, deadline);
    }

    /** A report names the first fork that ran rows, if any did. */
    void measuredIn(Environment fork) {
        ofForks = requireNonNullElse(ofForks, fork);
    }

    Environment environment() {
        return ofForks != null ? ofForks : journal.environment().orElse(here);
    }

    /** Makes the report and tells the listeners; throws if no row succeeded. */
    Report finish(Judgement judgement) {
        List<Outcome> outcomes = judgement.outcomes();
        List<Result> rows = outcomes.stream()
                .map(each ->
                        spansCommits && each.row().isOk() ? each.with(row -> row.warnings.add(SPANS_COMMITS)) : each)
                .map(Outcome::row)
                .toList();
        Report report = new Report(
                timestamp,
                environment(),
                judgement.ciFail(),
                judgement.summary(),
                rows,
                Origins.of(plan, commit, rows));
        journal.recordProvenance(report.provenance());
        listeners.runCompleted(report);
        if (outcomes.stream().anyMatch(each -> each.row().isOk() || each.endedBy(Failure.Kind.OVER_CHOSEN_HEAP))) {
            return report;
        }
        List<Failure> failures = outcomes.stream()
                .flatMap(each -> each instanceof Outcome.Ended ended ? Stream.of(ended.failure()) : Stream.empty())
                .filter(failure -> failure.status() == Status.FAILED || failure.isBadInput())
                .toList();
        if (!failures.isEmpty() && failures.stream().allMatch(Failure::isBadInput)) {
            throw new IllegalArgumentException(
                    failures.get(0).reason(), failures.get(0).getCause());
        }
        Result first = rows.stream()
                .filter(row -> row.status() == Status.FAILED)
                .findFirst()
                .orElse(rows.get(0));
        Throwable cause = failures.stream()
                .filter(failure -> !failure.isBadInput())
                .findFirst()
                .map(Failure::getCause)
                .orElse(null);
        throw new BenchmarkException(first.model() + " " + first.status() + ": " + first.reason(), cause, report);
    }

    @Override
    public void close() {
        journal.close();
    }
}
