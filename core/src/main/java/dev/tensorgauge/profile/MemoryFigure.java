package dev.tensorgauge.profile;

import dev.tensorgauge.internal.Units;
import java.util.Locale;

/** One thing that a {@link MemoryProfiler} reads. All are bytes, but for the two counters of the collector. */
public enum MemoryFigure {
    HEAP_USED,
    HEAP_COMMITTED,
    NON_HEAP_USED,
    DIRECT_BUFFERS,
    MAPPED_BUFFERS,
    /** The resident set; on Linux alone, as are its two parts. */
    RSS,
    RSS_ANONYMOUS,
    RSS_FILE_BACKED,
    /** Private memory that the process has committed outside the JVM's own pools; on Linux alone. */
    NATIVE_COMMITTED,
    /** All that the process has committed, as the JDK counts it on any system. */
    PROCESS_COMMITTED,
    BACKEND_HOST,
    BACKEND_DEVICE,
    /** In use on the whole accelerator, by any library or process. */
    DEVICE_USED,
    CONTAINER_LIMIT,
    /** Heap bytes allocated on all threads since the JVM started. */
    ALLOCATED,
    GC_COUNT,
    GC_MILLIS;

    /** Whether it goes up and down, so that it has a peak. */
    boolean isLevel() {
        return compareTo(CONTAINER_LIMIT) < 0;
    }

    String show(long value) {
        return this == GC_COUNT || this == GC_MILLIS ? String.valueOf(value) : Units.bytes((double) value);
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
