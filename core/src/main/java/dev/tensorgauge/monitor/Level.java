package dev.tensorgauge.monitor;

import java.util.List;

/** Some values that came one after another, each at a step or a time. Not thread-safe. */
final class Level {
    long first;
    long last;
    long count;
    double sum;
    double min = Double.POSITIVE_INFINITY;
    double max = Double.NEGATIVE_INFINITY;

    static Buckets<Level> series() {
        return new Buckets<>(Level::new, Level::absorb);
    }

    static Level of(List<Level> levels) {
        Level all = new Level();
        levels.forEach(all::absorb);
        return all;
    }

    void add(long at, double value) {
        first = count++ == 0 ? at : first;
        last = at;
        sum += value;
        min = Math.min(min, value);
        max = Math.max(max, value);
    }

    private void absorb(Level later) {
        first = count == 0 ? later.first : first;
        last = later.last;
        count += later.count;
        sum += later.sum;
        min = Math.min(min, later.min);
        max = Math.max(max, later.max);
    }

    double mean() {
        return sum / count;
    }
}
