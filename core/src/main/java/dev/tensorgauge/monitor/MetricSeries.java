package dev.tensorgauge.monitor;

import java.math.BigDecimal;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One metric's values as they come. Thread-safe. */
final class MetricSeries {
    private final String key;
    private final int window;
    private final Deque<MetricSnapshot.Point> points = new ArrayDeque<>();
    private final DoubleSummaryStatistics finite = new DoubleSummaryStatistics();
    private BigDecimal sum = BigDecimal.ZERO;
    private long nonFiniteCount;
    private MetricSnapshot.@Nullable Point firstNonFinite;

    MetricSeries(String key, int window) {
        this.key = key;
        this.window = window;
    }

    /** Returns whether this is the first value that is not finite. */
    synchronized boolean add(MetricSnapshot.Point point) {
        if (points.size() == window) {
            points.removeFirst();
        }
        points.addLast(point);
        if (Double.isFinite(point.value())) {
            finite.accept(point.value());
            sum = sum.add(new BigDecimal(point.value()));
            return false;
        }
        firstNonFinite = firstNonFinite == null ? point : firstNonFinite;
        return nonFiniteCount++ == 0;
    }

    /** Empty only in the moment before its first value arrives. */
    synchronized Optional<MetricSnapshot> snapshot() {
        boolean none = finite.getCount() == 0;
        return points.isEmpty()
                ? Optional.empty()
                : Optional.of(new MetricSnapshot(
                        key,
                        List.copyOf(points),
                        window,
                        finite.getCount(),
                        sum.toPlainString(),
                        none ? null : finite.getMin(),
                        none ? null : finite.getMax(),
                        nonFiniteCount,
                        firstNonFinite));
    }
}
