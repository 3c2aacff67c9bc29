package dev.tensorgauge.harness;

import dev.tensorgauge.model.Shape;
import dev.tensorgauge.profile.NanoClock;
import dev.tensorgauge.report.Change;
import dev.tensorgauge.report.ComparisonReport;
import dev.tensorgauge.report.Verdict;
import dev.tensorgauge.run.Contender;
import dev.tensorgauge.run.ForkOptions;
import dev.tensorgauge.stats.Interval;
import dev.tensorgauge.stats.Intervals;
import dev.tensorgauge.stats.Statistics;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.function.ToDoubleFunction;
import java.util.random.RandomGenerator;

/**
 * Two contenders taking turns. The machine's noise falls on both alike within a round, so it cancels in their ratio.
 * What doesn't cancel is each instance's own luck in layout and compilation, so the interval is taken across fresh
 * pairs, never across calls.
 */
public final class Duel {
    private static final long TURN_NANOS = 20_000_000L;
    private static final int MOST_CALLS_IN_TURN = 100_000;
    private static final int LEAST_ROUNDS = 6;
    private static final int MOST_ROUNDS = 10_000;

    // Lets the other side's workers stop spinning.
    private static final long PAUSE_NANOS = 1_000_000L;

    /** With {@code mostPairs} above {@code pairs}, an inconclusive comparison goes on. */
    public record Rules(double threshold, int pairs, int mostPairs, Duration timePerPair, boolean live) {}

    private final List<Contender> sides;
    private final Settings settings;
    private final Rules rules;
    private final RandomGenerator order;
    private final Set<String> warnings = new LinkedHashSet<>();
    private final Audience audience;

    private Duel(Contender baseline, Contender candidate, Settings settings, Rules rules) {
        this.sides = List.of(baseline, candidate);
        this.settings = settings;
        this.rules = rules;
        order = new SplittableRandom(settings.seed);
        audience = new Audience(settings.listeners, settings.clock, new Deadline(settings.clock, Deadline.NONE));
    }

    public static ComparisonReport run(Contender baseline, Contender candidate, Settings settings, Rules rules) {
        Duel duel = new Duel(baseline, candidate, settings, rules);
        for (Contender side : duel.sides) {
            if (rules.live() && side.recipe().isEmpty()) {
                throw new IllegalArgumentException(
                        Grid.obstacleToForking(side.model().orElseThrow(), settings));
            }
        }
        List<Change> changes = new ArrayList<>();
        for (Shape shape : settings.shapes) {
            changes.add(duel.compare(shape, settings.shapes.size() - changes.size() - 1));
        }
        return new ComparisonReport(
                baseline.label(),
                candidate.label(),
                rules.threshold(),
                "fresh pairs taking turns in " + (rules.live() ? "live JVMs" : "one JVM"),
                changes,
                List.copyOf(duel.warnings));
    }

    private record Pair(String shape, double logRatio, double baselineMs, double candidateMs) {}

    private Change compare(Shape shape, int shapesToCome) {
        List<Pair> pairs = new ArrayList<>();
        long began = settings.clock.nanoTime();
        while (true) {
            try {
                pairs.add(playPair(shape));
            } catch (ChildJvm.Lost lost) {
                throw lost.failure().badInput()
                        ? new IllegalArgumentException(lost.getMessage(), lost)
                        : new IllegalStateException("at " + shape + ": " + lost.getMessage(), lost);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new IllegalStateException("the comparison was interrupted", e);
            } catch (IllegalArgumentException badInput) {
                throw badInput;
            } catch (Exception exception) {
                throw new IllegalStateException(Failure.at(shape, exception).message(), exception);
            }
            int toCome = Math.max(0, rules.pairs() - pairs.size()) + shapesToCome * rules.pairs();
            audience.progressed(
                    pairs.get(0).shape(),
                    "pair " + pairs.size() + " done at",
                    (settings.clock.nanoTime() - began) / pairs.size() * toCome);
            Change change = judge(pairs);
            if (pairs.size() >= rules.mostPairs()
                    || (pairs.size() >= rules.pairs() && change.verdict() != Verdict.INCONCLUSIVE)) {
                return change;
            }
        }
    }

    private Change judge(List<Pair> pairs) {
        double[] logRatios = pairs.stream().mapToDouble(Pair::logRatio).toArray();
        Interval interval = Intervals.ofIndependentMean(logRatios).map(Math::exp);
        return new Change(
                pairs.get(0).shape(),
                Change.LATENCY,
                Statistics.median(pairs.stream().mapToDouble(Pair::baselineMs).toArray()),
                Statistics.median(pairs.stream().mapToDouble(Pair::candidateMs).toArray()),
                Math.exp(Statistics.mean(logRatios)),
                interval,
                Verdict.ofTimes(interval, rules.threshold()),
                Change.smallestSlowdown(interval, rules.threshold()),
                pairs.stream().map(pair -> Math.exp(pair.logRatio())).toList());
    }

    private Pair playPair(Shape shape) throws Exception {
        int first = order.nextInt(2);
        try (Player one = open(sides.get(first), shape);
                Player other = open(sides.get(1 - first), shape)) {
            List<Player> players = first == 0 ? List.of(one, other) : List.of(other, one);
            List<Player.Ready> readies = List.of(one.ready(), other.ready());
            if (!readies.get(0).shape().equals(readies.get(1).shape())) {
                throw new IllegalArgumentException("the two sides default to the shapes "
                        + readies.get(0).shape() + " and " + readies.get(1).shape() + "; give a sequence length");
            }
            readies.forEach(ready -> warnings.addAll(ready.warnings()));
            // The same count on both sides keeps them on the same inputs.
            long slowest = Math.max(
                    1, Math.max(readies.get(0).callNanos(), readies.get(1).callNanos()));
            return playRounds(readies.get(0).shape(), players, (int)
                    Math.max(1, Math.min(MOST_CALLS_IN_TURN, TURN_NANOS / slowest)));
        }
    }

    private Pair playRounds(String shape, List<Player> players, int calls) throws Exception {
        List<double[]> rounds = new ArrayList<>();
        Deadline end = new Deadline(settings.clock, rules.timePerPair().toNanos());
        while (rounds.size() < LEAST_ROUNDS || (!end.hasPassed() && rounds.size() < MOST_ROUNDS)) {
            double[] millis = new double[2];
            int first = order.nextInt(2);
            for (int side : new int[] {first, 1 - first}) {
                if (settings.clock.equals(NanoClock.SYSTEM)) {
                    LockSupport.parkNanos(PAUSE_NANOS);
                }
                millis[side] = Math.max(1, players.get(side).turn(calls)) / 1e6;
            }
            rounds.add(millis);
        }
        ToDoubleFunction<ToDoubleFunction<double[]>> median =
                figure -> Statistics.median(rounds.stream().mapToDouble(figure).toArray());
        return new Pair(
                shape,
                median.applyAsDouble(round -> Math.log(round[1] / round[0])),
                median.applyAsDouble(round -> round[0]),
                median.applyAsDouble(round -> round[1]));
    }

    private Player open(Contender side, Shape shape) throws Exception {
        Job job = new Job(
                side.label(),
                side.variant(),
                List.of(new Case(shape, null)),
                settings.pacing(),
                settings.seed,
                List.of(),
                null,
                Deadline.NONE);
        return rules.live()
                ? new Player.Remote(side.recipe().orElseThrow(), job, side.jvm().orElse(ForkOptions.inherited()))
                : new Player.Local(side.model().orElseThrow(), job, settings.clock, left -> {});
    }
}
