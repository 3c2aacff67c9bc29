package dev.tensorgauge.internal;

/** Refuses what the heap has no room for, before it is allocated. */
public final class Heap {
    // The rest is left for the collector and for everything else in the JVM.
    private static final double USABLE = 0.95;

    private Heap() {}

    /** The caller counts what is held, since much of what the heap itself reports may be garbage. */
    public static void requireRoom(long wanted, long held, String what) {
        requireRoom(wanted, held, what, "use a smaller shape or precision");
    }

    public static void requireRoom(long wanted, long held, String what, String otherRemedy) {
        long heap = Runtime.getRuntime().maxMemory();
        if (wanted + held > USABLE * heap) {
            throw new IllegalArgumentException(what + " would take " + Units.bytes((double) wanted)
                    + (held > 0 ? " beside the " + Units.bytes((double) held) + " in use" : "") + ", and the heap has "
                    + Units.bytes((double) heap) + "; raise -Xmx, or " + otherRemedy);
        }
    }
}
