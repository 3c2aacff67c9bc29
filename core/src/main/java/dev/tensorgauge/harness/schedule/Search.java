package dev.tensorgauge.harness.schedule;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tensorgauge.harness.judge.Advisor;
import dev.tensorgauge.harness.judge.Judgement;
import dev.tensorgauge.harness.judge.SearchAdvice;
import dev.tensorgauge.harness.plan.Candidate;
import dev.tensorgauge.harness.plan.Job;
import dev.tensorgauge.harness.plan.Outcome;
import dev.tensorgauge.harness.plan.Plan;
import dev.tensorgauge.harness.plan.RowKey;
import dev.tensorgauge.harness.plan.Traffic;
import dev.tensorgauge.model.Model;
import dev.tensorgauge.model.Shape;
import dev.tensorgauge.report.BudgetCheck;
import dev.tensorgauge.report.Report;
import dev.tensorgauge.report.Result;
import dev.tensorgauge.report.Summary;
import dev.tensorgauge.run.Budget;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * Finds the configuration that serves the most requests inside a budget.
 *
 * <p>A closed loop gives each configuration's capacity, which bounds its rate unless its calls overlap. Taken from the
 * highest capacity down, each is then bisected in an open loop, above the best rate so far. A rate that passed once may
 * have been lucky, so it leads only once it has passed again, in a fresh JVM if it can have one.
 */
public final class Search {
    private static final int BISECTIONS = 4;
    private static final int DOUBLINGS = 10;
    private static final double WORTH_TRYING = 1.05;
    private static final int CONFIRMATIONS = 4;
    private static final double STEP_DOWN = 0.85;

    private final Plan plan;
    private final Run run;
    private final List<Candidate> candidates;
    private final Budget asked;

    // The highest rate is found at the edge of the budget, where a point estimate passes half the time by luck.
    private final Budget budget;
    private final Budget latencyBudget;
    private final List<Outcome> tried = new ArrayList<>();

    /** A candidate at one batch size and count of callers, with what its closed loop found. */
    private record Configuration(Candidate candidate, RowKey key, Result closedLoop, boolean isAsynchronous) {
        double capacity() {
            return requireNonNull(closedLoop.throughputSamplesPerSec());
        }

        Traffic traffic() {
            return requireNonNull(key.traffic());
        }
    }

    private record Trial(Configuration configuration, double rate, Outcome outcome) {
        Result row() {
            return outcome.row();
        }
    }

    private Search(Plan plan, Run run, List<Candidate> candidates, Budget asked) {
        this.plan = plan;
        this.run = run;
        this.candidates = candidates;
        this.asked = asked;
        budget = asked.atIntervalEnds();
        latencyBudget = budget.latencyLimits().orElseThrow();
    }

    /** The plan's loads are the closed loops to try. */
    public static Report run(Plan plan) {
        Budget budget = Optional.ofNullable(plan.goals().budget())
                .orElseThrow(() -> new IllegalArgumentException("a search needs a budget; give one such as p99<50ms"));
        if (budget.latencyLimits().isEmpty()) {
            throw new IllegalArgumentException(
                    "budget " + budget + " has no limit on latency; add one such as p99<50ms");
        }
        List<Shape> shapes = plan.axes().shapes();
        if (plan.axes().loads().stream().anyMatch(load -> load.rate() != null)
                || shapes.stream().map(Shape::batchSize).distinct().count() < shapes.size()) {
            throw new IllegalArgumentException(
                    "a search finds the rate for one sequence length; leave out the rates, and give one length");
        }
        if (plan.conduct().journal() != null) {
            throw new IllegalArgumentException(
                    "a search can't be resumed, since each trial depends on the last; leave out the journal");
        }
        for (Model model : plan.models()) {
            if (model.server()
                    .filter(server -> !server.isLocal() && !server.isCapped())
                    .isPresent()) {
                throw new IllegalArgumentException(
                        "a search sends " + model.name()
                                + " ever more requests, and it is not on this machine; cap them with --max-requests or --max-tokens");
            }
        }
        List<Candidate> candidates = plan.candidates();
        try (Run run = new Run(plan, candidates)) {
            return new Search(plan, run, candidates, budget).search();
        }
    }

    private Report search() {
        run.listeners.runStarted((int) Scheduler.rowsOf(candidates).count());
        List<Outcome> closedLoops = Scheduler.measure(
                run,
                candidates.stream()
                        .map(each -> each.at(each.rows(), each.job(), inThisJvm()))
                        .toList());
        tried.addAll(new LaterPasses(run, candidates).withScores(closedLoops));
        List<Configuration> configurations = candidates.stream()
                .flatMap(candidate -> tried.stream()
                        .filter(each -> candidate.rows().contains(each.key()) && couldFit(each.row()))
                        .map(Outcome.Measured.class::cast)
                        .map(each -> new Configuration(
                                candidate,
                                each.key(),
                                each.row(),
                                each.circumstances().isAsynchronous())))
                .sorted(Comparator.comparingDouble(each -> -each.capacity()))
                .toList();
        Trial winner = null;
        for (Configuration configuration : configurations) {
            double toBeat = winner == null ? 0 : winner.rate();
            winner = highestRate(configuration, toBeat)
                    .flatMap(trial -> confirm(trial, toBeat))
                    .orElse(winner);
        }
        return run.finish(winner == null ? SearchAdvice.noneFits(tried, plan.goals(), budget) : advise(winner));
    }

    private Candidate.Forking inThisJvm() {
        return new Candidate.Forking(0, plan.conduct().forkOptions(), null);
    }

    /** Rules out what breaks a limit that no lower rate would mend: its fastest call, its size, accuracy or quality. */
    private boolean couldFit(Result closedLoop) {
        return closedLoop.isOk() && closedLoop.throughputSamplesPerSec() != null && budget.admitsAtBest(closedLoop);
    }

    private Optional<Trial> highestRate(Configuration configuration, double toBeat) {
        if (!configuration.isAsynchronous()) {
            return bisect(configuration, toBeat, configuration.capacity(), toBeat > 0);
        }
        // Asynchronous calls overlap in an open loop, so for them a closed loop's capacity was no bound.
        double low = toBeat;
        double rate = Math.max(configuration.capacity(), WORTH_TRYING * toBeat);
        Trial best = null;
        for (int step = 0; step < DOUBLINGS; step++) {
            Trial trial = trial(configuration, rate);
            if (passes(trial)) {
                best = trial;
            } else if (best != null || !needsAHigherRate(trial)) {
                break;
            }
            low = rate;
            rate *= 2;
        }
        return Optional.ofNullable(bisect(configuration, low, rate, false).orElse(best));
    }

    /** With a rate to beat, one try just above it settles most configurations. */
    private Optional<Trial> bisect(Configuration configuration, double from, double to, boolean startLow) {
        double low = from;
        double high = to;
        Trial best = null;
        for (int step = 0; step < BISECTIONS && high > WORTH_TRYING * low; step++) {
            Trial trial = trial(configuration, step == 0 && startLow ? WORTH_TRYING * low : (low + high) / 2);
            best = passes(trial) ? trial : best;
            if (passes(trial) || (best == null && needsAHigherRate(trial))) {
                low = trial.rate();
            } else {
                high = trial.rate();
            }
        }
        return Optional.ofNullable(best);
    }

    private boolean passes(Trial trial) {
        return latencyBudget.check(trial.row()).outcome() == BudgetCheck.Outcome.MET;
    }

    /** Too few calls were made to judge it; or it waited longer for its batches to fill than in the queue. */
    private boolean needsAHigherRate(Trial trial) {
        Result row = trial.row();
        if (!row.isOk()) {
            return false;
        }
        boolean tooFewCalls = requireNonNull(row.iterations()) / row.batchSize() < latencyBudget.callsNeeded()
                && latencyBudget.check(row).outcome() == BudgetCheck.Outcome.UNDECIDED;
        double filling = 1e3 * (row.batchSize() - 1) / 2 / trial.rate();
        double queueing = requireNonNull(row.latencyMs()).mean()
                - filling
                - requireNonNull(trial.configuration().closedLoop().latencyMs()).mean();
        return tooFewCalls || (row.batchSize() > 1 && filling > queueing);
    }

    private Optional<Trial> confirm(Trial leader, double toBeat) {
        Candidate candidate = leader.configuration().candidate();
        int forks = plan.obstacleToForking(candidate.model()).isEmpty()
                ? requireNonNullElse(
                        plan.conduct().forks(), candidate.model().server().isPresent() ? 0 : 1)
                : 0;
        Candidate.Forking forking = new Candidate.Forking(
                forks, candidate.forking().options(), candidate.forking().ifOutOfHeap());
        double rate = leader.rate();
        for (int attempt = 0; attempt < CONFIRMATIONS && rate > toBeat; attempt++, rate *= STEP_DOWN) {
            // Other arrivals than those that it was chosen on.
            Trial trial = trial(leader.configuration(), rate, budget, 1, forking);
            if (budget.check(trial.row()).outcome() == BudgetCheck.Outcome.MET) {
                return Optional.of(trial);
            }
            if (!trial.row().isOk() || passes(trial)) {
                break;
            }
        }
        return Optional.empty();
    }

    private Trial trial(Configuration configuration, double rate) {
        return trial(configuration, rate, latencyBudget, 0, inThisJvm());
    }

    private Trial trial(
            Configuration configuration, double wanted, Budget heldTo, int seedOffset, Candidate.Forking forking) {
        // Three digits, as a row's label has them.
        double rate = BigDecimal.valueOf(wanted).round(new MathContext(3)).doubleValue();
        Traffic closed = configuration.traffic();
        RowKey key = configuration.key().under(new Traffic(closed.callers(), rate, true, closed.queueCapacity()));
        Job job = configuration.candidate().job();
        job = job.withSeed(job.seed() + seedOffset).withPacing(job.pacing().needing(budget.callsNeeded()));
        run.listeners.expectOneMore();
        Outcome measured = Scheduler.measure(
                        run, List.of(configuration.candidate().at(List.of(key), job, forking)))
                .get(0)
                .with(row -> {
                    row.accuracy = configuration.closedLoop().accuracy();
                    row.quality = configuration.closedLoop().quality();
                });
        Outcome judged = Advisor.heldTo(heldTo, measured, plan.goals());
        tried.add(judged);
        return new Trial(configuration, rate, judged);
    }

    private Judgement advise(Trial winner) {
        int row = tried.indexOf(winner.outcome());
        MemoryAdvice.Sizes sizes = winner.row().memory() == null
                ? new MemoryAdvice.Sizes(null, null, "The server's memory can't be seen from its client.")
                : MemoryAdvice.of(winner.row(), asked.latencyLimits().orElseThrow(), heap -> {
                    Candidate.Forking sized = MemoryAdvice.inHeap(plan.conduct().forkOptions(), heap);
                    return trial(winner.configuration(), winner.rate(), asked, 0, sized)
                            .outcome();
                });
        Summary.Deployment deployment = new Summary.Deployment(
                winner.row().variant(),
                winner.configuration().traffic().callers(),
                winner.row().batchSize(),
                winner.rate(),
                sizes.containerBytes(),
                sizes.heapBytes(),
                sizes.text());
        return SearchAdvice.of(tried, row, deployment, plan.goals());
    }
}
