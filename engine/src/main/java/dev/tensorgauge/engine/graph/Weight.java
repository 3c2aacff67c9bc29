package dev.tensorgauge.engine.graph;

import dev.tensorgauge.model.Role;

/** A constant that a backend holds under its name. A matrix is [outputs, inputs], and a vector has one row. */
public record Weight(String name, Kind kind, Role role, int rows, int columns) {
    /** What a weight is used for, which decides how it is laid out and whether it is quantized. */
    public enum Kind {
        /** Multiplied by; a tied embedding is also gathered from. */
        MATRIX,
        /** A table of words, only gathered from. */
        TABLE,
        /** A table of positions or token types: small, and so kept in fp32. */
        SMALL_TABLE,
        GAIN,
        BIAS
    }

    public long size() {
        return (long) rows * columns;
    }

    public boolean isVector() {
        return kind == Kind.GAIN || kind == Kind.BIAS;
    }

    @Override
    public String toString() {
        return name + "[" + rows + ", " + columns + "]";
    }
}
