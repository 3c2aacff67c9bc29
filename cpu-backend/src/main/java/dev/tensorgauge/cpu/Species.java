package dev.tensorgauge.cpu;

import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorSpecies;

/**
 * The vector shape of this JVM. The JIT makes vector instructions only of a species that is a static final constant.
 */
final class Species {
    // A line of an encoded panel has 16 words, so wider vectors would have nothing to load.
    static final VectorSpecies<Float> FLOATS = FloatVector.SPECIES_PREFERRED.length() > PanelLayout.LINE
            ? FloatVector.SPECIES_512
            : FloatVector.SPECIES_PREFERRED;
    static final VectorSpecies<Integer> INTS = FLOATS.withLanes(int.class);
    static final int LANES = FLOATS.length();

    /**
     * The step of loops that stream weights from memory; not final, so that the JIT can't unroll them. The CPU
     * prefetches for a load instruction that advances by a steady stride, and unrolling spreads the stream over many
     * instructions that each jump. Out of cache, the rolled loops are over twice as fast.
     */
    @SuppressWarnings("NonFinalStaticField")
    static int one = 1;

    private Species() {}
}
