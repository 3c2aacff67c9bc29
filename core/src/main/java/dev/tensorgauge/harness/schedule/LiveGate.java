package dev.tensorgauge.harness.schedule;

import dev.tensorgauge.harness.judge.Figure;
import dev.tensorgauge.harness.judge.OutputCheck;
import dev.tensorgauge.harness.judge.Pairs;
import dev.tensorgauge.harness.measure.Progress;
import dev.tensorgauge.harness.plan.Deadline;
import dev.tensorgauge.harness.plan.Failure;
import dev.tensorgauge.harness.plan.GatePlan;
import dev.tensorgauge.harness.plan.Plan;
import dev.tensorgauge.harness.plan.RowKey;
import dev.tensorgauge.harness.worker.Command;
import dev.tensorgauge.harness.worker.Worker;
import dev.tensorgauge.internal.Threads;
import dev.tensorgauge.model.Shape;
import dev.tensorgauge.profile.NanoClock;
import dev.tensorgauge.report.Change;
import dev.tensorgauge.report.ComparisonReport;
import dev.tensorgauge.report.Status;
import dev.tensorgauge.run.Contender;
import dev.tensorgauge.run.ForkOptions;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.jspecify.annotations.Nullable;

/** The case of two: a baseline and a candidate play {@link Rounds}, in one fresh pair of instances after another. */
public final class LiveGate {
    private final GatePlan plan;
    private final NanoClock clock;
    private final Deadline deadline;
    private final Listeners listeners;
    private final Random order;
    private final Set<String> warnings = new CopyOnWriteArraySet<>();
    private final List<Change> outputChecks = new ArrayList<>();
    private int pairsPlayed;
    private int pairsOnOneProcessor;

    private LiveGate(GatePlan plan) {
        this.plan = plan;
        clock = plan.hooks().clock();
        deadline = Deadline.of(clock, plan.timeBudget());
        listeners = new Listeners(plan.listeners(), clock, deadline);
        order = new Random(plan.job().seed());
    }

    public static ComparisonReport run(GatePlan plan) {
        for (Contender side : List.of(plan.baseline(), plan.candidate())) {
            if (plan.inForks() && side.recipe().isEmpty()) {
                throw new IllegalArgumentException(Plan.cannotFork(side.model().orElseThrow()));
            }
        }
        return new LiveGate(plan).compareAll();
    }

    private ComparisonReport compareAll() {
        List<Change> changes = new ArrayList<>();
        for (int shape = 0; shape < plan.shapes().size(); shape++) {
            changes.addAll(compare(plan.shapes().get(shape), plan.shapes().size() - shape - 1));
        }
        changes.sort(Comparator.comparing(change -> !change.figure().equals(Change.LATENCY)));
        changes.addAll(outputChecks);
        return new ComparisonReport(
                plan.baseline().label(),
                plan.candidate().label(),
                plan.figures().threshold(),
                method(),
                changes,
                List.copyOf(warnings));
    }

    private String method() {
        int shapes = plan.shapes().size();
        return pairsPlayed + " fresh pairs" + (shapes > 1 ? ", over " + shapes + " shapes," : "") + " taking turns in "
                + (plan.inForks() ? "live JVMs" : "one JVM")
                + (pairsOnOneProcessor == 0 ? "" : ", " + pairsOnOneProcessor + " of them kept to one processor");
    }

    private List<Change> compare(Shape shape, int shapesToCome) {
        Pairs pairs = new Pairs(shape.toString(), plan);
        long began = clock.nanoTime();
        try {
            while (!pairs.areEnough()) {
                Pairs.Pair pair = playPair(shape, pairs.count() == 0);
                pairs.add(pair);
                pairsPlayed++;
                int toCome = Math.max(0, pairs.least() - pairs.count()) + shapesToCome * pairs.least();
                listeners
                        .about(pair.baseline().shape().toString())
                        .report(
                                "pair " + pairs.count() + " done at",
                                (clock.nanoTime() - began) / pairs.count() * toCome);
            }
        } catch (Failure failure) {
            if (failure.kind() != Failure.Kind.OUT_OF_TIME) {
                throw failure.isBadInput()
                        ? new IllegalArgumentException(failure.reason(), failure.getCause())
                        : new IllegalStateException(failure.reason(), failure.getCause());
            }
            warnings.add(shape + " was cut short after " + pairs.count() + " pairs: " + failure.reason());
        }
        return pairs.judge();
    }

    private Pairs.Pair playPair(Shape shape, boolean isFirst) throws Failure {
        deadline.requireTimeLeft();
        List<Contender> sides = List.of(plan.baseline(), plan.candidate());
        int first = order.nextInt(2);
        try (Worker one = start(sides.get(first));
                Worker other = start(sides.get(1 - first))) {
            Future<OpenRow> second = warmMeanwhile(other, sides.get(1 - first), shape);
            try {
                OpenRow warm = warm(one, sides.get(first), shape);
                OpenRow otherWarm = second == null ? warm(other, sides.get(1 - first), shape) : await(second);
                return first == 0 ? play(warm, otherWarm, isFirst) : play(otherWarm, warm, isFirst);
            } finally {
                Optional.ofNullable(second).ifPresent(task -> task.cancel(true));
            }
        }
    }

    /** A gate reports no load time, so two forks may get ready at once. In one JVM they would disturb each other. */
    private @Nullable Future<OpenRow> warmMeanwhile(Worker worker, Contender side, Shape shape) {
        if (!plan.inForks()) {
            return null;
        }
        FutureTask<OpenRow> task = new FutureTask<>(() -> warm(worker, side, shape));
        Threads.daemon("tensorgauge-fork", task);
        return task;
    }

    private static OpenRow await(Future<OpenRow> side) throws Failure {
        try {
            return side.get();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw Failure.interrupted();
        } catch (ExecutionException e) {
            throw e.getCause() instanceof Failure failure ? failure : Failure.whileSettingUp("", e);
        }
    }

    private Worker start(Contender side) throws Failure {
        return of(
                side,
                () -> plan.inForks()
                        ? Worker.inAFork(
                                side.recipe().orElseThrow(),
                                side.jvm().orElse(ForkOptions.inherited()),
                                plan.job(),
                                deadline)
                        : Worker.inThisJvm(side.model().orElseThrow(), plan.job(), plan.hooks(), deadline));
    }

    private OpenRow warm(Worker worker, Contender side, Shape shape) throws Failure {
        return of(side, () -> {
            Command.Complete.Completed completed = worker.call(new Command.Complete(side.variant(), shape));
            RowKey key = completed.key();
            warnings.addAll(completed.warnings());
            // A fork is given the model's very files, so only this JVM knows if finding them took a fallback.
            side.model().ifPresent(model -> warnings.addAll(model.fallbacks(key.variant())));
            worker.call(new Command.Load(key.variant(), false));
            OpenRow row = new OpenRow(worker, key, Progress.NONE);
            row.openAndWarmUp(true);
            return sound(row);
        });
    }

    private static OpenRow sound(OpenRow row) throws Failure {
        row.requireNoFailure();
        return row;
    }

    private interface Work<T> {
        T run() throws Failure;
    }

    /** A failure says which side it was of. */
    private static <T> T of(Contender side, Work<T> work) throws Failure {
        try {
            return work.run();
        } catch (Failure failure) {
            throw failure.status() == Status.FAILED
                    ? new Failure(
                            failure.kind(),
                            side.label() + ": " + failure.reason(),
                            failure.isBadInput(),
                            failure.getCause())
                    : failure;
        }
    }

    private Pairs.Pair play(OpenRow baseline, OpenRow candidate, boolean isFirst) throws Failure {
        if (!baseline.key.shape().equals(candidate.key.shape())) {
            throw new IllegalArgumentException("the two sides default to the shapes " + baseline.key.shape() + " and "
                    + candidate.key.shape() + "; give a sequence length");
        }
        Rounds rounds = new Rounds(List.of(baseline, candidate), order);
        boolean shared = rounds.shareAProcessor(warnings::add);
        rounds.playGate(Deadline.of(clock, plan.timePerPair()), Figure.callsNeeded(plan.figures()), deadline);
        of(plan.baseline(), () -> sound(baseline));
        of(plan.candidate(), () -> sound(candidate));
        deadline.requireTimeLeft();
        Pairs.Pair pair = new Pairs.Pair(
                of(plan.baseline(), () -> baseline.finish(false)).row(),
                of(plan.candidate(), () -> candidate.finish(false)).row(),
                baseline.turnNanos,
                candidate.turnNanos);
        pairsOnOneProcessor += shared ? 1 : 0;
        warnings.addAll(pair.baseline().warnings());
        warnings.addAll(pair.candidate().warnings());
        if (isFirst && plan.outputTolerance() != null) {
            outputChecks.add(OutputCheck.of(
                    baseline.key.shape().toString(),
                    baseline.worker.call(new Command.ReadOutputs()),
                    candidate.worker.call(new Command.ReadOutputs()),
                    plan.outputTolerance(),
                    warnings::add));
        }
        return pair;
    }
}
