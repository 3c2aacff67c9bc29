package dev.tensorgauge.harness.measure;

import dev.tensorgauge.internal.Longs;
import dev.tensorgauge.profile.LatencyStats;
import dev.tensorgauge.report.Samples;
import dev.tensorgauge.report.Tail;
import dev.tensorgauge.stats.Statistics;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** A pass's calls in bounded memory. Recording allocates nothing. Not thread-safe. */
final class SampleLog {
    static final int CAPACITY = 10_000;
    private static final int SLOWEST = 10;

    private final LatencyStats.Builder all = new LatencyStats.Builder();
    private final long[] starts = new long[CAPACITY];
    private final long[] durations = new long[CAPACITY];
    private final double[] latest = new double[2048];
    private int kept;
    private long count;
    private long first;

    // Thinning is random, since every nth call would always be the same input of the pool.
    private final SplittableRandom coin = new SplittableRandom(0);
    private double keepChance = 1;

    private final long[] slowStarts = new long[SLOWEST];
    private final long[] slowDurations = new long[SLOWEST];
    private final int[] slowCauses = new int[SLOWEST];
    private int fastestSlow;

    /** Records a call, with the {@link Disturbances} that it met. */
    void record(long start, long duration, int causes) {
        all.addNanos(duration);
        latest[(int) (count % latest.length)] = (double) duration;
        if (count++ == 0) {
            first = duration;
        }
        if (kept == CAPACITY) {
            halve();
        }
        if (keepChance == 1 || coin.nextDouble() < keepChance) {
            starts[kept] = start;
            durations[kept++] = duration;
        }
        if (duration > slowDurations[fastestSlow]) {
            slowStarts[fastestSlow] = start;
            slowDurations[fastestSlow] = duration;
            slowCauses[fastestSlow] = causes;
            for (int i = 0; i < SLOWEST; i++) {
                fastestSlow = slowDurations[i] < slowDurations[fastestSlow] ? i : fastestSlow;
            }
        }
    }

    private void halve() {
        keepChance /= 2;
        kept = 0;
        for (int i = 0; i < CAPACITY; i++) {
            if (coin.nextBoolean()) {
                starts[kept] = starts[i];
                durations[kept++] = durations[i];
            }
        }
    }

    /** Marks the slow calls that ended after a moment with a cause that is only known for a whole window. */
    void blameSince(long moment, int cause) {
        for (int i = 0; i < SLOWEST; i++) {
            slowCauses[i] |= slowDurations[i] > 0 && slowStarts[i] + slowDurations[i] - moment > 0 ? cause : 0;
        }
    }

    long count() {
        return count;
    }

    /** The median of the calls since it had so many, or of the latest two thousand of them; 0 if there were none. */
    double medianNanosSince(long earlier) {
        double[] since = LongStream.range(Math.max(earlier, count - latest.length), count)
                .mapToDouble(call -> latest[(int) (call % latest.length)])
                .toArray();
        return since.length == 0 ? 0 : Statistics.median(since);
    }

    /** The slowest call that began after some call had taken no more than so long, which shows that it was warm. */
    long slowestOnceWithin(double nanos) {
        return IntStream.range(0, kept)
                .filter(i -> durations[i] <= nanos)
                .limit(1)
                .flatMap(warm -> IntStream.range(0, SLOWEST).filter(i -> slowStarts[i] - starts[warm] > 0))
                .mapToLong(i -> slowDurations[i])
                .max()
                .orElse(0);
    }

    double firstMs() {
        return first / 1e6;
    }

    Optional<LatencyStats> stats() {
        return all.build();
    }

    double[] durationsMs() {
        return Arrays.stream(durations, 0, kept)
                .mapToDouble(nanos -> nanos / 1e6)
                .toArray();
    }

    /** In order of their starts: under load, calls are recorded as they end. */
    Samples samples(long origin) {
        boolean inOrder = IntStream.range(1, kept).allMatch(i -> starts[i] - starts[i - 1] >= 0);
        IntStream places = IntStream.range(0, kept);
        int[] order = inOrder
                ? places.toArray()
                : places.boxed()
                        .sorted(Comparator.comparingLong(i -> starts[i] - origin))
                        .mapToInt(Integer::intValue)
                        .toArray();
        return new Samples(
                Longs.of(IntStream.of(order).mapToLong(i -> starts[i] - origin)),
                Longs.of(IntStream.of(order).mapToLong(i -> durations[i])),
                kept == count);
    }

    /** Null where the slowest ten would be too large a part of all calls to be a tail. */
    @Nullable
    Tail tail() {
        return count < 3 * SLOWEST
                ? null
                : new Tail(
                        SLOWEST,
                        blamed(Disturbances.GC),
                        blamed(Disturbances.COMPILATION),
                        blamed(Disturbances.THROTTLING));
    }

    private int blamed(int cause) {
        return (int) Arrays.stream(slowCauses)
                .filter(causes -> (causes & cause) != 0)
                .count();
    }
}
