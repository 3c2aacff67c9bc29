package dev.tensorgauge.harness.plan;

import dev.tensorgauge.model.Shape;
import dev.tensorgauge.model.Variant;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What tells one row from all others. With no traffic, one caller calls back to back. */
public record RowKey(
        String model,
        Variant variant,
        Shape shape,
        @Nullable Traffic traffic) {
    public String label() {
        return new Row(this).build().label();
    }

    public RowKey under(Traffic traffic) {
        return new RowKey(model, variant, shape, traffic);
    }

    /** Whether the two have the same shape and load. A model that has no sequence length goes with any. */
    public boolean isComparableWith(RowKey other) {
        Shape theirs = other.shape;
        return Objects.equals(traffic, other.traffic)
                && shape.batchSize() == theirs.batchSize()
                && shape.newTokens() == theirs.newTokens()
                && (!shape.hasSequenceLength() || !theirs.hasSequenceLength() || shape.equals(theirs));
    }
}
