package dev.tensorgauge.profile;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.tensorgauge.internal.Distribution;
import dev.tensorgauge.internal.Optionals;
import dev.tensorgauge.internal.Require;
import dev.tensorgauge.internal.Units;
import java.math.BigInteger;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The durations of one section, immutable. Count, total, min and max are exact; mean and standard deviation follow
 * from exact sums; percentiles are nearest-rank and within 0.1%. There is always at least one duration.
 */
public final class LatencyStats {
    private static final BigInteger NANOS_PER_SECOND = BigInteger.valueOf(1_000_000_000);

    private final Distribution distribution = new Distribution();

    private LatencyStats(Distribution... parts) {
        for (Distribution part : parts) {
            distribution.add(part);
        }
    }

    public long count() {
        return distribution.count();
    }

    public Duration total() {
        return duration(distribution.sum());
    }

    public Duration mean() {
        return Duration.ofNanos(Math.round(distribution.mean()));
    }

    public Duration min() {
        return Duration.ofNanos(distribution.min());
    }

    public Duration max() {
        return Duration.ofNanos(distribution.max());
    }

    public Duration median() {
        return percentile(50);
    }

    public Duration p95() {
        return percentile(95);
    }

    public Duration p99() {
        return percentile(99);
    }

    /** Any percentile from 0 to 100. */
    public Duration percentile(double percentile) {
        return Duration.ofNanos(distribution.percentile(Require.percentile(percentile)));
    }

    /** The sample standard deviation, which a single duration doesn't have. */
    public Optional<Duration> standardDeviation() {
        return count() < 2
                ? Optional.empty()
                : Optional.of(Duration.ofNanos(Math.round(distribution.standardDeviation())));
    }

    /** How many durations fell in each bucket, by the bucket's lowest value in nanoseconds. A bucket spans 0.1%. */
    public SortedMap<Long, Long> histogram() {
        SortedMap<Long, Long> counts = new TreeMap<>();
        distribution.stored().buckets().forEach(bucket -> counts.put(bucket.get(0), bucket.get(1)));
        return counts;
    }

    /** What one profiler would hold had it recorded both. */
    public LatencyStats merge(LatencyStats other) {
        return new LatencyStats(distribution, other.distribution);
    }

    /** The stored form: a summary for people and scripts, and the exact data from which it is read back. */
    record Stored(long count, double meanMs, double p50Ms, double p95Ms, double p99Ms, Distribution.Stored exact) {}

    @JsonValue
    Stored stored() {
        return new Stored(
                count(),
                distribution.mean() / 1e6,
                distribution.percentile(50) / 1e6,
                distribution.percentile(95) / 1e6,
                distribution.percentile(99) / 1e6,
                distribution.stored());
    }

    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    static LatencyStats restore(Stored stored) {
        Require.atLeast(1, stored.exact().buckets().size(), "the count of histogram buckets");
        return new LatencyStats(Distribution.of(stored.exact()));
    }

    /** Null for no durations at all. */
    static @Nullable LatencyStats of(Distribution distribution) {
        return distribution.count() == 0 ? null : new LatencyStats(distribution);
    }

    static @Nullable LatencyStats mergeEither(@Nullable LatencyStats first, @Nullable LatencyStats second) {
        return Optionals.merged(first, second, LatencyStats::merge);
    }

    static Duration duration(BigInteger nanos) {
        BigInteger[] parts = nanos.divideAndRemainder(NANOS_PER_SECOND);
        return Duration.ofSeconds(parts[0].longValueExact(), parts[1].longValue());
    }

    /** Gathers durations that were timed elsewhere, in bounded memory and without allocating. Not thread-safe. */
    public static final class Builder {
        private final Distribution distribution = new Distribution();

        public Builder() {
            distribution.reserve(TimeUnit.MINUTES.toNanos(1));
        }

        public Builder addNanos(long nanos) {
            if (nanos < 0) {
                throw new IllegalArgumentException("duration is " + nanos + " ns; use 0 or more");
            }
            distribution.record(nanos);
            return this;
        }

        /** The stats so far; empty before the first duration. */
        public Optional<LatencyStats> build() {
            return Optional.ofNullable(of(distribution));
        }
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof LatencyStats stats && stored().equals(stats.stored());
    }

    @Override
    public int hashCode() {
        return Objects.hash(count(), total());
    }

    @Override
    public String toString() {
        return "count " + count() + ", mean " + Units.duration(mean()) + ", median " + Units.duration(median())
                + ", p95 " + Units.duration(p95()) + ", p99 " + Units.duration(p99()) + ", max "
                + Units.duration(max());
    }
}
