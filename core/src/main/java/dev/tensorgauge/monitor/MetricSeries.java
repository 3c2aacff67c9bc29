package dev.tensorgauge.monitor;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** One metric's values as they come. Thread-safe. */
final class MetricSeries {
    private static final int LATEST = 12;

    final String key;
    final MetricRole role;
    private final int window;
    private final Deque<MetricSnapshot.Point> points = new ArrayDeque<>();
    private final Buckets<Level> wholeRun = Level.series();
    private final double[] latest = new double[LATEST];
    private final ExactDoubleSum sum = new ExactDoubleSum();
    private Level epoch = new Level();
    private long count;
    private long nonFiniteCount;
    private MetricSnapshot.@Nullable Point firstNonFinite;

    /** What sets a value apart from the usual ones. */
    enum News {
        NONE,
        /** The step before had none. */
        AFTER_A_PAUSE,
        FIRST_NON_FINITE
    }

    /**
     * A copy of what findings rest on.
     *
     * @param latest the last few finite values, the newest first
     */
    record History(String key, MetricRole role, List<Level> levels, double[] latest) {}

    MetricSeries(String key, int window) {
        this.key = key;
        this.window = window;
        role = MetricRole.of(key);
    }

    synchronized News add(MetricSnapshot.Point point) {
        MetricSnapshot.Point before = points.peekLast();
        if (points.size() == window) {
            points.removeFirst();
        }
        points.addLast(point);
        if (Double.isFinite(point.value())) {
            wholeRun.next().add(point.step(), point.value());
            epoch.add(point.step(), point.value());
            latest[(int) (count++ % LATEST)] = point.value();
            sum.add(point.value());
        } else if (nonFiniteCount++ == 0) {
            firstNonFinite = point;
            return News.FIRST_NON_FINITE;
        }
        return before == null || point.step() - before.step() > 1 ? News.AFTER_A_PAUSE : News.NONE;
    }

    /** The mean since this was last called. */
    synchronized OptionalDouble endEpoch() {
        Level ended = epoch;
        epoch = new Level();
        return ended.count == 0 ? OptionalDouble.empty() : OptionalDouble.of(ended.mean());
    }

    synchronized Optional<MetricSnapshot.Point> firstNonFinite() {
        return Optional.ofNullable(firstNonFinite);
    }

    synchronized History history() {
        return new History(
                key,
                role,
                wholeRun.full().stream().map(level -> Level.of(List.of(level))).toList(),
                LongStream.rangeClosed(1, Math.min(count, LATEST))
                        .mapToDouble(age -> latest[(int) ((count - age) % LATEST)])
                        .toArray());
    }

    synchronized Curve curve() {
        return Curve.of(wholeRun.all());
    }

    /** Empty only in the moment before its first value arrives. */
    synchronized Optional<MetricSnapshot> snapshot() {
        Level finite = Level.of(wholeRun.all());
        return points.isEmpty()
                ? Optional.empty()
                : Optional.of(new MetricSnapshot(
                        key,
                        List.copyOf(points),
                        window,
                        count,
                        sum.value().toPlainString(),
                        count == 0 ? null : finite.min,
                        count == 0 ? null : finite.max,
                        nonFiniteCount,
                        firstNonFinite));
    }
}
