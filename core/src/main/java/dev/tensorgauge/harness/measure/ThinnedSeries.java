package dev.tensorgauge.harness.measure;

import java.util.Arrays;
import java.util.List;

/** Every value of a series, or once there are too many, every second, fourth and so on. Adding allocates nothing. */
final class ThinnedSeries {
    private final long[] kept = new long[4096];
    private int size;
    private long seen;
    private long stride = 1;

    void add(long value) {
        if (seen++ % stride != 0) {
            return;
        }
        if (size == kept.length) {
            size /= 2;
            stride *= 2;
            for (int i = 0; i < size; i++) {
                kept[i] = kept[2 * i];
            }
        }
        kept[size++] = value;
    }

    List<Long> values() {
        return Arrays.stream(kept, 0, size).boxed().toList();
    }
}
