package dev.tensorgauge.engine.arch;

import java.util.OptionalInt;

/** An architecture whose tokens all see one another. */
public sealed interface Encoder extends Architecture permits Bert, DistilBert {
    /** The id that takes no position of its own, where positions are counted as RoBERTa counts them. */
    default OptionalInt positionlessId() {
        return OptionalInt.empty();
    }
}
