package dev.tensorgauge.internal;

import java.math.BigInteger;

/** A sum of non-negative longs, or of their squares, that neither rounds nor overflows. Not thread-safe. */
public final class ExactSum {
    private static final long SPILL_ABOVE = 1L << 61;

    // 128 bits take the additions without allocating; a BigInteger takes what would outgrow them.
    private long low;
    private long high;
    private BigInteger spilled = BigInteger.ZERO;

    public void add(long value) {
        add(0, value);
    }

    public void add(BigInteger value) {
        spilled = spilled.add(value);
    }

    private void add(long valueHigh, long valueLow) {
        low += valueLow;
        high += valueHigh + (Long.compareUnsigned(low, valueLow) < 0 ? 1 : 0);
        if (high > SPILL_ABOVE) {
            spilled = spilled.add(BigInteger.valueOf(high).shiftLeft(64));
            high = 0;
        }
    }

    /** Adds a run of values, with one write to this object unless their sum overflows a long. */
    public void addAll(long[] values, int from, int to) {
        long partial = 0;
        for (int i = from; i < to; i++) {
            if (partial + values[i] < 0) {
                add(partial);
                partial = 0;
            }
            partial += values[i];
        }
        add(partial);
    }

    public void addSquareOf(long value) {
        add(Math.multiplyHigh(value, value), value * value);
    }

    public BigInteger value() {
        return spilled.add(BigInteger.valueOf(high).shiftLeft(64)).add(new BigInteger(Long.toUnsignedString(low)));
    }
}
