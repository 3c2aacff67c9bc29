package dev.tensorgauge.monitor;

import dev.tensorgauge.internal.Json;
import dev.tensorgauge.internal.Require;
import dev.tensorgauge.internal.Units;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalDouble;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One metric, as immutable data. The points and the trend are of the latest window; the count, extremes and mean are of
 * every finite value since the start.
 *
 * @param window the most points that are kept
 * @param sum a decimal, so that merging doesn't round
 * @param firstNonFinite the first NaN or infinity, with its step
 */
public record MetricSnapshot(
        String key,
        List<Point> points,
        int window,
        long count,
        String sum,
        @Nullable Double min,
        @Nullable Double max,
        long nonFiniteCount,
        @Nullable Point firstNonFinite) {
    private static final Comparator<Point> IN_ORDER = Comparator.comparingLong(Point::epochNanos)
            .thenComparingLong(Point::step)
            .thenComparingDouble(Point::value);

    public MetricSnapshot {
        points = List.copyOf(points);
        Require.atLeast(1, points.size(), "the count of points of metric " + key);
        sum = Require.decimal(sum).stripTrailingZeros().toPlainString();
    }

    /** One value, with when it was recorded. */
    public record Point(long step, long epochNanos, double value) {
        public Instant timestamp() {
            return Instant.EPOCH.plusNanos(epochNanos);
        }
    }

    /** The points in the window; at least one. */
    public int size() {
        return points.size();
    }

    public double latest() {
        return points.get(points.size() - 1).value();
    }

    public OptionalDouble mean() {
        return count == 0
                ? OptionalDouble.empty()
                : OptionalDouble.of(new BigDecimal(sum)
                        .divide(BigDecimal.valueOf(count), MathContext.DECIMAL128)
                        .doubleValue());
    }

    public Trend trend() {
        return Trend.of(points.stream().mapToDouble(Point::value).toArray());
    }

    /** The same metric from two monitors, with their points in order of time. */
    public MetricSnapshot merge(MetricSnapshot other) {
        if (!key.equals(other.key)) {
            throw new IllegalArgumentException(
                    "can't merge metric '" + key + "' with '" + other.key + "'; merge those of one key");
        }
        List<Point> all = Stream.concat(points.stream(), other.points.stream())
                .sorted(IN_ORDER)
                .toList();
        int kept = Math.min(window, other.window);
        return new MetricSnapshot(
                key,
                all.subList(Math.max(0, all.size() - kept), all.size()),
                kept,
                count + other.count,
                new BigDecimal(sum).add(new BigDecimal(other.sum)).toPlainString(),
                least(min, other.min, Comparator.naturalOrder()),
                least(max, other.max, Comparator.reverseOrder()),
                nonFiniteCount + other.nonFiniteCount,
                least(firstNonFinite, other.firstNonFinite, IN_ORDER));
    }

    private static <T> @Nullable T least(@Nullable T a, @Nullable T b, Comparator<T> order) {
        return a == null || (b != null && order.compare(b, a) < 0) ? b : a;
    }

    public String toJson() {
        return Json.writeVersioned(1, this);
    }

    public static MetricSnapshot fromJson(String json) {
        return Json.readVersioned(json, 1, MetricSnapshot.class, "the metric snapshot");
    }

    @Override
    public String toString() {
        return key + " " + Units.number(latest()) + (Double.isFinite(latest()) ? " " + trend() : "")
                + (firstNonFinite == null
                        ? ""
                        : " (" + firstNonFinite.value() + " at step " + firstNonFinite.step() + ")");
    }
}
