package dev.tensorgauge.cpu;

import java.lang.foreign.MemorySegment;

/** Where a matrix's panels begin in their array, which has {@link CacheLines#SPARE} words more than they need. */
final class Placement {
    // G1 starts a large array on a region's boundary, and leaves it there. After its 16-byte header, this reaches a
    // line.
    private static final int USUAL_LEAD = 12;

    private final MemorySegment array;
    private int lead = USUAL_LEAD;

    Placement(MemorySegment array) {
        this.array = array;
    }

    int lead() {
        return lead;
    }

    int words() {
        return (int) (array.byteSize() / Integer.BYTES) - CacheLines.SPARE;
    }

    boolean isOnALine() {
        return CacheLines.firstIn(array) == lead;
    }

    /** Nobody may read the panels meanwhile. */
    void moveToALine() {
        int line = CacheLines.firstIn(array);
        if (line != lead) {
            MemorySegment.copy(
                    array,
                    (long) Integer.BYTES * lead,
                    array,
                    (long) Integer.BYTES * line,
                    (long) Integer.BYTES * words());
            lead = line;
        }
    }
}
