package dev.tensorgauge.cpu;

/** A matrix as the backend holds it for linear layers. */
sealed interface HeldMatrix permits PackedMatrix, IntegerMatrix {
    /** Decodes the weights of one output, which for a tied embedding are a word's vector. */
    void copyRow(int output, float[] into, int intoAt);

    long bytes();
}
