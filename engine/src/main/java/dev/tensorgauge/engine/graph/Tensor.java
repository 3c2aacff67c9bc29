package dev.tensorgauge.engine.graph;

import java.util.Locale;

/** A handle on a value in a graph: a dense, row-major matrix. A batch of sequences has a row for each token. */
public record Tensor(int id, Type type, int rows, int columns) {
    /** The type of each element; both take four bytes. */
    public enum Type {
        FLOAT,
        INT
    }

    public Tensor {
        if (rows < 1 || columns < 1 || (long) rows * columns > Integer.MAX_VALUE - 8) {
            throw new IllegalArgumentException("a tensor of " + rows + " x " + columns
                    + " is outside 1 to 2^31 elements; use a smaller batch or length");
        }
    }

    public int size() {
        return rows * columns;
    }

    @Override
    public String toString() {
        return type.name().toLowerCase(Locale.ROOT) + "[" + rows + ", " + columns + "]";
    }
}
