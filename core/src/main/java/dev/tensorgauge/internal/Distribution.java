package dev.tensorgauge.internal;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.RecordedValuesIterator;

/**
 * Any number of durations in bounded memory: exact moments and extremes, and a histogram good to 0.1%. All of it is
 * integer, so merging gives the same bits in any order. Not thread-safe.
 */
public final class Distribution {
    private static final int SIGNIFICANT_DIGITS = 3;

    // The histogram can't grow past this (146 years); the exact figures still take the true value.
    private static final long LARGEST_BUCKET = Long.MAX_VALUE / 2 - 1;

    // 512 squares of durations under this fit in a long.
    private static final long SQUARES_FIT_BELOW = 1L << 27;

    private final Histogram histogram = new Histogram(SIGNIFICANT_DIGITS);
    private final ExactSum sum = new ExactSum();
    private final ExactSum squares = new ExactSum();
    private long min = Long.MAX_VALUE;
    private long max;

    /** The stored form, in nanoseconds. Each bucket is its lowest value and its count. */
    public record Stored(
            long minNanos, long maxNanos, BigInteger sumNanos, BigInteger sumOfSquares, List<List<Long>> buckets) {}

    public static Distribution of(Stored stored) {
        Distribution distribution = new Distribution();
        for (List<Long> bucket : stored.buckets()) {
            if (bucket.size() != 2 || bucket.get(0) < 0 || bucket.get(0) > LARGEST_BUCKET || bucket.get(1) < 1) {
                throw new IllegalArgumentException("histogram bucket " + bucket + " is not a duration and a count");
            }
            distribution.histogram.recordValueWithCount(bucket.get(0), bucket.get(1));
        }
        distribution.sum.add(stored.sumNanos());
        distribution.squares.add(stored.sumOfSquares());
        distribution.min = stored.minNanos();
        distribution.max = stored.maxNanos();
        return distribution;
    }

    public Stored stored() {
        List<List<Long>> buckets = new ArrayList<>();
        // An iterator of our own: the histogram's shared one would make reading unsafe from two threads.
        new RecordedValuesIterator(histogram)
                .forEachRemaining(bucket -> buckets.add(List.of(
                        histogram.lowestEquivalentValue(bucket.getValueIteratedTo()),
                        bucket.getCountAtValueIteratedTo())));
        return new Stored(min, max, sum.value(), squares.value(), buckets);
    }

    /** Grows the histogram now, so that recording up to this long allocates nothing. */
    public void reserve(long nanos) {
        if (count() == 0) {
            histogram.recordValue(nanos);
            histogram.reset();
        }
    }

    public void record(long nanos) {
        histogram.recordValue(Math.min(nanos, LARGEST_BUCKET));
        sum.add(nanos);
        squares.addSquareOf(nanos);
        min = Math.min(min, nanos);
        max = Math.max(max, nanos);
    }

    /**
     * Records a run of at most 512 durations. Short ones are summed in registers: threads take turns at this object,
     * and each write to it moves a cache line between their cores.
     */
    public void recordAll(long[] nanos, int from, int to) {
        long total = 0;
        long totalOfSquares = 0;
        long least = min;
        long most = max;
        for (int i = from; i < to; i++) {
            long each = nanos[i];
            if (each >= SQUARES_FIT_BELOW) {
                record(each);
                continue;
            }
            histogram.recordValue(each);
            total += each;
            totalOfSquares += each * each;
            least = Math.min(least, each);
            most = Math.max(most, each);
        }
        sum.add(total);
        squares.add(totalOfSquares);
        min = Math.min(min, least);
        max = Math.max(max, most);
    }

    public void add(Distribution other) {
        if (other.count() == 0) {
            return;
        }
        histogram.add(other.histogram);
        sum.add(other.sum.value());
        squares.add(other.squares.value());
        min = Math.min(min, other.min);
        max = Math.max(max, other.max);
    }

    public long count() {
        return histogram.getTotalCount();
    }

    public long min() {
        return min;
    }

    public long max() {
        return max;
    }

    public BigInteger sum() {
        return sum.value();
    }

    public double mean() {
        return sum().doubleValue() / count();
    }

    /** The sample standard deviation; NaN for fewer than two durations. */
    public double standardDeviation() {
        double count = (double) count();
        BigInteger scaled =
                squares.value().multiply(BigInteger.valueOf(count())).subtract(sum().pow(2));
        return Math.sqrt(scaled.doubleValue() / count / (count - 1));
    }

    /** The nearest-rank percentile. */
    public long percentile(double percentile) {
        if (percentile == 0 || percentile == 100) {
            return percentile == 0 ? min : max;
        }
        long middleOfBucket = histogram.medianEquivalentValue(histogram.getValueAtPercentile(percentile));
        return Math.max(min, Math.min(max, middleOfBucket));
    }
}
