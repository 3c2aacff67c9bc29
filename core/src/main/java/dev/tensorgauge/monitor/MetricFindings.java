package dev.tensorgauge.monitor;

import dev.tensorgauge.internal.Units;
import dev.tensorgauge.monitor.MetricSeries.History;
import dev.tensorgauge.stats.Statistics;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Optional;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** Finds what is wrong in a run's metrics. Each rule sets a rise against the metric's own noise, and its fall so far. */
final class MetricFindings {
    private static final int STRETCHES = 8;
    private static final int LEAST_POINTS = 8;
    // A rise counts once it has undone this much of what training had gained, so a loss near zero may wander.
    private static final double LEAST_UNDONE = 0.2;
    private static final double LEAST_TURN = 0.05;
    // The best stretch is the luckiest of many, and the run is looked at again and again.
    private static final double STANDARD_ERRORS = 6;

    private MetricFindings() {}

    static List<Finding> of(Collection<MetricSeries> metrics) {
        List<Finding> findings = new ArrayList<>();
        List<History> losses = new ArrayList<>();
        for (MetricSeries metric : metrics) {
            metric.firstNonFinite().ifPresent(point -> findings.add(nonFinite(metric.key, point)));
            if (metric.role.isLoss() || metric.role.isGradient()) {
                losses.add(metric.history());
            }
        }
        losses.removeIf(loss -> loss.levels().size() < LEAST_POINTS);
        losses.sort(Comparator.comparing(History::key));
        for (History loss : losses) {
            losses.stream()
                    .filter(training ->
                            loss.role().isOfValidation() && training.role().isTrainingLoss())
                    .flatMap(training -> overfitting(loss, training).stream())
                    .findFirst()
                    .or(() -> diverging(loss))
                    .ifPresent(findings::add);
        }
        return findings;
    }

    private static Finding nonFinite(String key, MetricSnapshot.Point first) {
        return new Finding(
                Finding.Kind.NON_FINITE,
                key,
                key + " became " + first.value() + " at step " + first.step()
                        + ". Go back to a checkpoint before that, and lower the learning rate or clip the gradients;"
                        + " also look in that batch for a division by zero or the logarithm of zero.",
                null,
                List.of(first.step()));
    }

    private static Optional<Finding> diverging(History loss) {
        int count = Math.min(STRETCHES, loss.levels().size() / 3);
        List<List<Level>> stretches = IntStream.range(0, count)
                .mapToObj(index -> Buckets.stretch(loss.levels(), index, count))
                .toList();
        List<Level> lowest = Collections.min(
                stretches, Comparator.comparingDouble(each -> Level.of(each).mean()));
        Level best = Level.of(lowest);
        double undone = LEAST_UNDONE * (Level.of(stretches.get(0)).mean() - best.mean());
        double size = Math.abs(best.mean());
        // Whether a level is so many times the best, and as far above some noisy values as those are apart.
        Rise rose = (level, times, noise) -> level - best.mean() > Math.max(undone, (times - 1) * size)
                && level > 2 * noise.getMax() - noise.getMin();

        DoubleSummaryStatistics values = DoubleStream.of(best.min, best.max).summaryStatistics();
        boolean exploded = rose.to(DoubleStream.of(loss.latest()).limit(3).min().orElseThrow(), 100, values);
        boolean jumped = rose.to(DoubleStream.of(loss.latest()).min().orElseThrow(), 3, values);
        boolean crept = lowest.size() >= LEAST_POINTS
                && rose.to(means(stretches.get(count - 1)).getMin(), 1.5, means(lowest));
        // Gradients often grow severalfold in a sound run.
        if (!exploded && (loss.role().isGradient() || !(jumped || crept))) {
            return Optional.empty();
        }
        long lastGood = loss.levels().stream()
                .filter(level -> level.mean() <= means(lowest).getMax())
                .mapToLong(level -> level.last)
                .max()
                .orElse(best.last);
        return Optional.of(new Finding(
                Finding.Kind.DIVERGING,
                loss.key(),
                loss.key() + " has risen from " + Units.number(best.mean()) + " to " + Units.number(loss.latest()[0])
                        + " since about step " + lastGood
                        + ". Go back to a checkpoint before that, and lower the learning rate or clip the gradients.",
                null,
                List.of(lastGood)));
    }

    private interface Rise {
        boolean to(double level, double times, DoubleSummaryStatistics noise);
    }

    private static DoubleSummaryStatistics means(List<Level> levels) {
        return levels.stream().mapToDouble(Level::mean).summaryStatistics();
    }

    private static Optional<Finding> overfitting(History validation, History training) {
        List<Level> levels = validation.levels();
        int width = Math.max(3, levels.size() / STRETCHES);
        Level best = IntStream.rangeClosed(0, levels.size() - width)
                .mapToObj(from -> Level.of(levels.subList(from, from + width)))
                .min(Comparator.comparingDouble(Level::mean))
                .orElseThrow();
        List<Level> latest = levels.subList(levels.size() - width, levels.size());
        Level now = Level.of(latest);
        double least = Math.max(LEAST_TURN * Math.abs(best.mean()), STANDARD_ERRORS * noise(levels) / Math.sqrt(width));
        // One wild value is no turn, so the latest ones are taken at their median.
        double turn = Statistics.median(latest.stream().mapToDouble(Level::mean).toArray()) - best.mean();
        Level then = during(training, best);
        Level lately = during(training, now);
        if (turn < least || now.first <= best.last || !(lately.mean() < then.mean() - 0.02 * Math.abs(then.mean()))) {
            return Optional.empty();
        }
        long bestStep = Collections.min(levels, Comparator.comparingDouble(Level::mean)).last;
        return Optional.of(new Finding(
                Finding.Kind.OVERFITTING,
                validation.key(),
                validation.key() + " has risen from " + Units.number(best.mean()) + " to " + Units.number(now.mean())
                        + " while " + training.key() + " fell from " + Units.number(then.mean()) + " to "
                        + Units.number(lately.mean()) + ". Keep the checkpoint nearest step " + bestStep
                        + ", and stop early, regularize more, or add data.",
                null,
                List.of(bestStep)));
    }

    private static Level during(History metric, Level period) {
        return Level.of(metric.levels().stream()
                .filter(level -> level.last >= period.first && level.first <= period.last)
                .toList());
    }

    /** A standard deviation from second differences, which a smooth curve leaves near zero. */
    private static double noise(List<Level> levels) {
        double[] bends = IntStream.range(2, levels.size())
                .mapToDouble(i -> Math.abs(levels.get(i).mean()
                        - 2 * levels.get(i - 1).mean()
                        + levels.get(i - 2).mean()))
                .toArray();
        return Statistics.median(bends) / 0.6745 / Math.sqrt(6);
    }
}
