package dev.tensorgauge.harness;

import dev.tensorgauge.internal.Units;
import dev.tensorgauge.model.Model;
import dev.tensorgauge.model.Shape;
import dev.tensorgauge.model.Variant;
import dev.tensorgauge.report.BudgetCheck;
import dev.tensorgauge.report.Memory;
import dev.tensorgauge.report.Report;
import dev.tensorgauge.report.Result;
import dev.tensorgauge.report.Summary;
import dev.tensorgauge.run.Budget;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Finds the configuration that serves the most requests inside a budget.
 *
 * <p>A closed loop gives each configuration's capacity, which bounds its rate. Taken from the highest capacity down,
 * each is then bisected in an open loop, above the best rate found so far. A rate that passed once may have been
 * lucky, so the winner must pass again, in a fresh JVM if it can have one; that JVM's peak sizes the container.
 */
public final class Search {
    private static final int BISECTIONS = 4;
    private static final int DOUBLINGS = 10;
    private static final double NEAR_CAPACITY = 0.9;
    private static final int CONFIRMATIONS = 4;
    private static final double STEP_DOWN = 0.85;
    private static final double HEAP_HEADROOM = 1.5;
    private static final double CONTAINER_HEADROOM = 1.25;
    private static final long ROUNDING = 16L << 20;

    private final Settings settings;
    private final Budget budget;
    private final Budget latencyBudget;
    private final Grid grid;
    private final Sweep sweep;
    private final List<Result> tried = new ArrayList<>();

    private Search(Model model, Settings settings) {
        this.settings = settings;
        budget = Optional.ofNullable(settings.budget)
                .orElseThrow(() -> new IllegalArgumentException("a search needs a budget; give one such as p99<50ms"));
        latencyBudget = budget.latencyLimits()
                .orElseThrow(() -> new IllegalArgumentException(
                        "budget " + budget + " has no limit on latency; add one such as p99<50ms"));
        if (!settings.rates.isEmpty()
                || settings.shapes.stream().map(Shape::batchSize).distinct().count() < settings.shapes.size()) {
            throw new IllegalArgumentException(
                    "a search finds the rate for one sequence length; leave out the rates, and give one length");
        }
        if (settings.journal != null) {
            throw new IllegalArgumentException(
                    "a search can't be resumed, since each trial depends on the last; leave out the journal");
        }
        grid = Grid.of(model, settings);
        sweep = new Sweep(settings);
    }

    public static Report run(Model model, Settings settings) {
        return new Search(model, settings).run();
    }

    private Report run() {
        List<Integer> callers = !settings.callers.isEmpty()
                ? settings.callers
                : List.of(1, Runtime.getRuntime().availableProcessors());
        List<Case> closed = grid.cases().stream()
                .map(Case::shape)
                .flatMap(shape -> callers.stream()
                        .map(count -> new Case(shape, new Traffic(count, null, false, settings.queueCapacity))))
                .distinct()
                .toList();
        sweep.audience().runStarted(grid.variants().size() * closed.size());
        List<Result> capacities = new ArrayList<>();
        grid.variants().forEach(variant -> capacities.addAll(sweep.runVariant(grid, variant, closed, 0)));
        tried.addAll(sweep.laterPasses().withAccuracy(grid, capacities));

        List<Result> passing = new ArrayList<>();
        for (Result capacity : tried.stream()
                .filter(this::couldFit)
                .sorted(Comparator.comparingDouble(row -> -capacityOf(row)))
                .toList()) {
            highestRate(capacity, passing.isEmpty() ? 0 : rateOf(passing.get(0)))
                    .ifPresent(row -> passing.add(0, row));
        }
        Result winner = passing.stream()
                .flatMap(row -> confirm(row).stream())
                .findFirst()
                .orElse(null);
        return report(winner);
    }

    /** Rules out what breaks a limit that no lower rate would mend: its fastest call, its size or its accuracy. */
    private boolean couldFit(Result capacity) {
        return capacity.isOk() && capacity.throughputSamplesPerSec() != null && budget.admitsAtBest(capacity);
    }

    private Optional<Result> highestRate(Result capacity, double toBeat) {
        Optional<Result> best = bisect(capacity, toBeat, capacityOf(capacity), toBeat > 0);
        if (best.isEmpty() || rateOf(best.get()) < NEAR_CAPACITY * capacityOf(capacity)) {
            return best;
        }
        // Asynchronous calls overlap in an open loop, so for them a closed loop's capacity was no bound.
        Result highest = best.get();
        for (int step = 0; step < DOUBLINGS; step++) {
            Result doubled = trial(capacity, 2 * rateOf(highest), 0);
            if (!passes(doubled)) {
                return step == 0
                        ? best
                        : Optional.of(bisect(capacity, rateOf(highest), 2 * rateOf(highest), false)
                                .orElse(highest));
            }
            highest = doubled;
        }
        return Optional.of(highest);
    }

    /** With a rate to beat, one try just above it settles most configurations. */
    private Optional<Result> bisect(Result capacity, double from, double to, boolean startLow) {
        double low = from;
        double high = to;
        Result best = null;
        for (int step = 0; step < BISECTIONS && high > 1.05 * low; step++) {
            double rate = step == 0 && startLow ? 1.05 * low : (low + high) / 2;
            Result trial = trial(capacity, rate, 0);
            best = passes(trial) ? trial : best;
            if (passes(trial) || (best == null && waitsMostForItsBatch(trial, capacity))) {
                low = rate;
            } else {
                high = rate;
            }
        }
        return Optional.ofNullable(best);
    }

    private boolean passes(Result trial) {
        return latencyBudget.check(trial).outcome() == BudgetCheck.Outcome.MET;
    }

    /**
     * Batches fill sooner at a higher rate, so a trial that waited longer for that than in the queue was too slow a
     * rate.
     */
    private static boolean waitsMostForItsBatch(Result trial, Result capacity) {
        double filling = 1e3 * (trial.batchSize() - 1) / 2 / rateOf(trial);
        return trial.batchSize() > 1
                && trial.latencyMs() != null
                && filling
                        > trial.latencyMs().mean()
                                - filling
                                - Objects.requireNonNull(capacity.latencyMs()).mean();
    }

    private Optional<Result> confirm(Result candidate) {
        int forks = Grid.obstacleToForking(grid.model(), settings) == null
                ? Objects.requireNonNullElse(settings.forks, 1)
                : 0;
        for (int attempt = 0; attempt < CONFIRMATIONS; attempt++) {
            // Other arrivals than those that it was chosen on.
            settings.seed++;
            try {
                Result trial = trial(candidate, rateOf(candidate) * Math.pow(STEP_DOWN, attempt), forks);
                if (budget.check(trial).outcome() == BudgetCheck.Outcome.MET) {
                    return Optional.of(trial);
                }
                if (!trial.isOk() || passes(trial)) {
                    break;
                }
            } finally {
                settings.seed--;
            }
        }
        return Optional.empty();
    }

    private Result trial(Result configuration, double rate, int forks) {
        Case open = new Case(
                configuration.shape(), new Traffic(callersOf(configuration), rate, true, settings.queueCapacity));
        sweep.audience().expectOneMore();
        Row row = new Row(sweep.runVariant(grid, configuration.variant(), List.of(open), forks)
                .get(0));
        row.accuracy = configuration.accuracy();
        row.budget = (forks > 0 ? budget : latencyBudget).check(row.build());
        tried.add(row.build());
        return row.build();
    }

    private Report report(@Nullable Result winner) {
        String model = grid.model().name();
        if (winner == null) {
            boolean undecided = tried.stream()
                    .anyMatch(row -> row.budget() != null && row.budget().outcome() == BudgetCheck.Outcome.UNDECIDED);
            String closest = tried.stream()
                    .filter(Result::isOk)
                    .min(Comparator.comparingDouble(row ->
                            Objects.requireNonNullElse(budget.check(row).worstRatio(), Double.POSITIVE_INFINITY)))
                    .map(row -> "; " + row.label() + " came closest"
                            + budget.check(row).reasons().stream()
                                    .map(reason -> ": " + reason)
                                    .findFirst()
                                    .orElse(""))
                    .orElse("");
            Summary.Advice advice = new Summary.Advice(
                    model,
                    null,
                    null,
                    null,
                    "No configuration is shown to fit " + budget + closest + ".",
                    List.of(),
                    undecided ? BudgetCheck.Outcome.UNDECIDED : BudgetCheck.Outcome.BROKEN,
                    List.of());
            return sweep.finish(Advisor.of(tried, List.of(advice), null, settings));
        }
        String verdict = ("Highest rate within " + budget + ": " + Units.number(rateOf(winner)) + " requests/s, with "
                                + winner.variant())
                        .strip()
                + (winner.variant().equals(Variant.DEFAULT) ? " " : ", ") + callersOf(winner)
                + (callersOf(winner) == 1 ? " caller" : " callers") + " and batches of " + winner.batchSize() + ".";
        Summary.Advice advice = new Summary.Advice(
                model,
                winner.precision(),
                null,
                Objects.requireNonNull(winner.latencyMs()).mean(),
                verdict,
                List.of(),
                BudgetCheck.Outcome.MET,
                List.of());
        return sweep.finish(Advisor.of(tried, List.of(advice), deployment(winner), settings));
    }

    static Summary.Deployment deployment(Result winner) {
        Memory memory = Objects.requireNonNull(winner.memory());
        Long heap = null;
        Long container = null;
        String advice =
                "No container size is given: that takes the peak RSS of a fresh JVM, on Linux, with a checkpoint or Model.fromFactory.";
        if (memory.heapLiveBytes() != null && memory.peakRssBytes() != null) {
            heap = roundUp(HEAP_HEADROOM * memory.heapLiveBytes() + 4 * ROUNDING);
            // The heap may come to be touched in full, even if this short run touched only what is live.
            long ceiling = memory.peakRssBytes() + Math.max(0, heap - memory.heapLiveBytes());
            container = roundUp(CONTAINER_HEADROOM * ceiling);
            advice = Units.format(
                    "Use -Xmx%dm and a container limit of %d MB. A fresh JVM peaked at %s of RSS with %s of live heap; the heap has 50%% and 64 MB"
                            + " of headroom, and the limit 25%% over that peak with the heap full. Add what your own application needs.",
                    heap >> 20, container >> 20, Units.bytes((double) memory.peakRssBytes()), Units.bytes((double)
                            memory.heapLiveBytes()));
        }
        return new Summary.Deployment(
                winner.variant(), callersOf(winner), winner.batchSize(), rateOf(winner), container, heap, advice);
    }

    private static long roundUp(double bytes) {
        return (long) Math.ceil(bytes / ROUNDING) * ROUNDING;
    }

    private static double capacityOf(Result closedLoop) {
        return Objects.requireNonNull(closedLoop.throughputSamplesPerSec());
    }

    private static double rateOf(Result openLoop) {
        return Objects.requireNonNull(Objects.requireNonNull(openLoop.traffic()).offeredRate());
    }

    private static int callersOf(Result row) {
        return Objects.requireNonNull(row.traffic()).callers();
    }
}
