package dev.tensorgauge.internal;

import java.util.Objects;
import java.util.stream.Stream;

/** Refuses what the heap has no room for, before it is allocated. */
public final class Heap {
    // The rest is left for the collector and for everything else in the JVM.
    private static final double USABLE = 0.95;
    private static final String HEAP_SPACE = "Java heap space";
    private static final int MOST_CAUSES = 16;

    private Heap() {}

    /** The caller counts what is held, since much of what the heap itself reports may be garbage. */
    public static void requireRoom(long wanted, long held, String what) {
        requireRoom(wanted, held, what, "use a smaller shape or precision");
    }

    public static void requireRoom(long wanted, long held, String what, String otherRemedy) {
        long heap = Runtime.getRuntime().maxMemory();
        if (wanted + held > USABLE * heap) {
            throw new IllegalArgumentException(
                    what + " would take " + Units.bytes((double) wanted)
                            + (held > 0 ? " beside the " + Units.bytes((double) held) + " in use" : "")
                            + ", and the heap has "
                            + Units.bytes((double) heap) + "; raise -Xmx, or " + otherRemedy,
                    new OutOfMemoryError(HEAP_SPACE + " would run out"));
        }
    }

    /** Whether the heap ran out, or {@link #requireRoom} foresaw it. Native memory, threads and metaspace don't count. */
    public static boolean ranOut(Throwable failure) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                .limit(MOST_CAUSES)
                .filter(OutOfMemoryError.class::isInstance)
                .map(error -> String.valueOf(error.getMessage()))
                .anyMatch(message -> message.startsWith(HEAP_SPACE) || message.startsWith("GC overhead limit"));
    }
}
