package dev.tensorgauge.internal;

import java.util.AbstractList;
import java.util.List;
import java.util.RandomAccess;
import java.util.stream.LongStream;

/** An immutable list that takes eight bytes for each value, where a boxed one takes twenty or more. */
public final class Longs extends AbstractList<Long> implements RandomAccess {
    private final long[] values;

    private Longs(long[] values) {
        this.values = values;
    }

    public static List<Long> of(LongStream values) {
        return new Longs(values.toArray());
    }

    public static List<Long> copyOf(List<Long> values) {
        return values instanceof Longs ? values : of(values.stream().mapToLong(Long::longValue));
    }

    @Override
    public Long get(int index) {
        return values[index];
    }

    @Override
    public int size() {
        return values.length;
    }
}
