package dev.tensorgauge.monitor;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Supplier;

/**
 * A series of any length in fixed memory. Each bucket sums up as many entries as the others, and when there are too many
 * buckets, neighbours merge. Not thread-safe.
 */
final class Buckets<T> {
    private static final int MOST = 256;

    private final Supplier<T> empty;
    private final BiConsumer<T, T> absorb;
    private final List<T> buckets = new ArrayList<>();
    private long entriesEach = 1;
    private long roomInLast;

    /** {@code absorb} adds its second argument, which is the later one, into its first. */
    Buckets(Supplier<T> empty, BiConsumer<T, T> absorb) {
        this.empty = empty;
        this.absorb = absorb;
    }

    /** The bucket that the next entry must be added to. */
    T next() {
        if (roomInLast == 0) {
            if (buckets.size() == MOST) {
                halve();
            }
            buckets.add(empty.get());
            roomInLast = entriesEach;
        }
        roomInLast--;
        return buckets.get(buckets.size() - 1);
    }

    private void halve() {
        for (int i = 0; i < MOST / 2; i++) {
            absorb.accept(buckets.get(2 * i), buckets.get(2 * i + 1));
            buckets.set(i, buckets.get(2 * i));
        }
        buckets.subList(MOST / 2, MOST).clear();
        entriesEach *= 2;
    }

    List<T> all() {
        return buckets;
    }

    /** Without the last, while that is still filling. */
    List<T> full() {
        return roomInLast == 0 ? buckets : buckets.subList(0, buckets.size() - 1);
    }

    /** One of so many equal stretches of a series, counted from 0. */
    static <T> List<T> stretch(List<T> series, int index, int of) {
        return series.subList(index * series.size() / of, (index + 1) * series.size() / of);
    }
}
