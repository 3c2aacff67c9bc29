package dev.tensorgauge.model;

/**
 * Something that a run can vary beyond the shape. A run refuses one that its model lacks, rather than mislabel rows.
 */
public enum Axis {
    BACKEND,
    PRECISION,
    THREADS,
    /** The model streams generated tokens. */
    GENERATION,
    /** The model takes the user's own texts as input. */
    TEXTS,
    /** The model reads settings of the user's own from {@link Variant#parameters}. */
    PARAMETERS
}
