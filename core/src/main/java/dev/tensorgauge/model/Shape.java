package dev.tensorgauge.model;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.tensorgauge.internal.Require;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The size of one call: a batch size, and for some models a sequence length and a count of tokens to generate. */
public final class Shape {
    private final int batchSize;
    private final int sequenceLength;
    private final int newTokens;

    private Shape(int batchSize, int sequenceLength, int newTokens) {
        this.batchSize = Require.atLeast(1, batchSize, "batch size");
        this.sequenceLength = sequenceLength;
        this.newTokens = newTokens;
    }

    public static Shape of(int batchSize) {
        return new Shape(batchSize, 0, 0);
    }

    public static Shape of(int batchSize, int sequenceLength) {
        return new Shape(batchSize, Require.atLeast(1, sequenceLength, "sequence length"), 0);
    }

    /** Reads "8" or "8x128". */
    public static Shape parse(String text) {
        Matcher shape = Pattern.compile("\\s*(\\d{1,9})\\s*(?:[xX*\u00d7]\\s*(\\d{1,9})\\s*)?")
                .matcher(text);
        if (!shape.matches()) {
            throw new IllegalArgumentException("shape '" + text + "' is not batch x length; write it like 8x128");
        }
        int batch = Integer.parseInt(shape.group(1));
        return shape.group(2) == null ? of(batch) : of(batch, Integer.parseInt(shape.group(2)));
    }

    /** This shape as the prompt of a call that generates so many tokens. */
    public Shape generating(int tokens) {
        return new Shape(batchSize, sequenceLength, Require.atLeast(1, tokens, "the count of tokens to generate"));
    }

    @JsonValue
    int[] stored() {
        return new int[] {batchSize, sequenceLength, newTokens};
    }

    @JsonCreator
    static Shape restore(int[] stored) {
        return new Shape(stored[0], stored[1], stored[2]);
    }

    public int batchSize() {
        return batchSize;
    }

    public boolean hasSequenceLength() {
        return sequenceLength > 0;
    }

    /**
     * Tokens in each sample.
     *
     * @throws IllegalStateException if the run was given no sequence length
     */
    public int sequenceLength() {
        if (!hasSequenceLength()) {
            throw new IllegalStateException("this run has no sequence length; give one with sequenceLengths(...)");
        }
        return sequenceLength;
    }

    /** Tokens to generate for each sample; 0 for a plain forward pass. */
    public int newTokens() {
        return newTokens;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Shape shape
                && batchSize == shape.batchSize
                && sequenceLength == shape.sequenceLength
                && newTokens == shape.newTokens;
    }

    @Override
    public int hashCode() {
        return Objects.hash(batchSize, sequenceLength, newTokens);
    }

    @Override
    public String toString() {
        return (hasSequenceLength() ? batchSize + "x" + sequenceLength : "batch " + batchSize)
                + (newTokens > 0 ? "+" + newTokens : "");
    }
}
