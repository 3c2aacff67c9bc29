package dev.tensorgauge.cpu;

import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorSpecies;
/** The vector shape of this JVM. The JIT makes vector instructions only of a species that is a static final constant. */
final class Species {
    // A line of an encoded panel has 16 words, so wider vectors would have nothing to load.
    static final VectorSpecies<Float> FLOATS = FloatVector.SPECIES_PREFERRED.length() > PanelLayout.LINE ? FloatVector.SPECIES_512 : FloatVector.SPECIES_PREFERRED;
    static final VectorSpecies<Integer> INTS = FLOATS.withLanes(int.class);
    static final int LANES = FLOATS.length();

    private Species() {}
}
