package dev.tensorgauge.report;

import dev.tensorgauge.stats.Statistics;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.SortedSet;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.function.IntToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * Finds where the level of a series changes. It splits the series where the means on the two sides differ most, if
 * shuffles of the values seldom differ as much, and then looks at each side in the same way. The shuffles make it
 * independent of the noise's distribution.
 */
final class ChangePoints {
    private static final int LEAST_RUN = 3;
    private static final int SHORTEST_WINDOW = 12;
    private static final double OUTLIER_DEVIATIONS = 4;
    // A change is placed where it is likeliest to lie within so many values.
    private static final int NEAR = 2;

    private final double[] values;
    private final double falseAlarms;
    private final SortedSet<Integer> found = new TreeSet<>();

    private record Split(int at, double strength) {}

    private ChangePoints(double[] values, double falseAlarms) {
        this.values = values;
        this.falseAlarms = falseAlarms;
    }

    /** The index of each first value at a new level. A flat series gets any with at most the chance that is given. */
    static List<Integer> of(double[] values, double falseAlarms) {
        ChangePoints search = new ChangePoints(values, falseAlarms);
        search.divide(0, values.length);
        return search.settled();
    }

    /** One or two wild values are bad runs, and would hide a change by swelling the noise. */
    private static double[] withoutOutliers(double[] values) {
        double noise = noise(values);
        return IntStream.range(0, values.length)
                .mapToDouble(i -> {
                    int from = Math.max(0, Math.min(i - 2, values.length - 5));
                    double around = Statistics.median(Arrays.copyOfRange(values, from, from + 5));
                    return Math.abs(values[i] - around) > OUTLIER_DEVIATIONS * noise ? around : values[i];
                })
                .toArray();
    }

    /** A standard deviation from the differences of neighbours, which a few changes hardly move. */
    private static double noise(double[] values) {
        return Statistics.median(IntStream.range(1, values.length)
                        .mapToDouble(i -> Math.abs(values[i] - values[i - 1]))
                        .toArray())
                / 0.6745
                / Math.sqrt(2);
    }

    private void divide(int from, int to) {
        double[] part = Arrays.copyOfRange(values, from, to);
        if (hasAChange(part)) {
            Split best = strongest(withoutOutliers(part));
            found.add(from + best.at());
            divide(from, from + best.at());
            divide(from + best.at(), to);
        }
    }

    /** Each shuffle loses its own outliers, or a few that fell together by chance would seem rarer than they are. */
    private boolean hasAChange(double[] part) {
        if (part.length < 2 * LEAST_RUN) {
            return false;
        }
        double strength = strongest(withoutOutliers(part)).strength();
        int allowed = 10;
        double[] shuffled = part.clone();
        SplittableRandom random = new SplittableRandom(1);
        for (long left = Math.round(allowed / falseAlarms); left > 0 && allowed > 0; left--) {
            for (int i = shuffled.length - 1; i > 0; i--) {
                int other = random.nextInt(i + 1);
                double value = shuffled[i];
                shuffled[i] = shuffled[other];
                shuffled[other] = value;
            }
            allowed -= strongest(withoutOutliers(shuffled)).strength() >= strength * (1 - 1e-9) ? 1 : 0;
        }
        return allowed > 0;
    }

    /** Looks in shorter windows too, where a change that was soon undone is not cancelled out. */
    private static Split strongest(double[] part) {
        double[] sums = new double[part.length + 1];
        for (int i = 0; i < part.length; i++) {
            sums[i + 1] = sums[i] + (part[i] - part[0]);
        }
        int bestAt = 0;
        double best = 0;
        for (int width = part.length; width >= Math.min(SHORTEST_WINDOW, part.length) && width > 1; width /= 2) {
            for (int start = 0; start + width < part.length + width / 2; start += width / 2) {
                int from = Math.min(start, part.length - width);
                for (int at = from + LEAST_RUN; at <= from + width - LEAST_RUN; at++) {
                    double gain = gain(sums[at] - sums[from], at - from, sums[from + width] - sums[from], width);
                    if (gain > best) {
                        best = gain;
                        bestAt = at;
                    }
                }
            }
        }
        return new Split(bestAt, best);
    }

    /** How much of the squared deviation goes away if the first values have a mean of their own. */
    private static double gain(double leftSum, int left, double sum, int count) {
        double excess = leftSum - sum * left / count;
        return excess * excess * count / ((double) left * (count - left));
    }

    /** Places each change again between its neighbours, and drops one that only mended a badly placed one. */
    private List<Integer> settled() {
        List<Integer> changes = new ArrayList<>();
        for (int at : found) {
            int from = changes.isEmpty() ? 0 : changes.get(changes.size() - 1);
            SortedSet<Integer> later = found.tailSet(at + 1);
            double[] part = Arrays.copyOfRange(values, from, later.isEmpty() ? values.length : later.first());
            if (hasAChange(part)) {
                changes.add(from + place(withoutOutliers(part)));
            }
        }
        return changes;
    }

    private static int place(double[] part) {
        double[] sums = part.clone();
        Arrays.parallelPrefix(sums, Double::sum);
        double[] gains = IntStream.range(0, part.length)
                .mapToDouble(at -> at == 0 ? 0 : gain(sums[at - 1], at, sums[part.length - 1], part.length))
                .toArray();
        double most = DoubleStream.of(gains).max().orElseThrow();
        double variance =
                Math.max(most * 1e-6, (Statistics.variance(part) * (part.length - 1) - most) / (part.length - 2));
        IntToDoubleFunction likelihood = at -> Math.exp((gains[at] - most) / (2 * variance));
        // Of places that are about as good, the likeliest itself is taken.
        return IntStream.range(1, part.length)
                .boxed()
                .max(Comparator.comparingDouble(at -> 0.1 * likelihood.applyAsDouble(at)
                        + IntStream.rangeClosed(Math.max(1, at - NEAR), Math.min(part.length - 1, at + NEAR))
                                .mapToDouble(likelihood)
                                .sum()))
                .orElseThrow();
    }
}
