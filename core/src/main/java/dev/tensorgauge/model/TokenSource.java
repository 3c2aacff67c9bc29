package dev.tensorgauge.model;

import java.util.Locale;

/** Where a count of tokens comes from, the surest first. */
public enum TokenSource {
    /** The generator gave exactly the tokens that it was asked for, one at a time. */
    EXACT,
    /** The server's own figures. */
    USAGE,
    /** A tokenizer counted the text, without any chat template. */
    TOKENIZER,
    /** Nobody counted, so the figures are of the stream's chunks, each of which may hold several tokens. */
    CHUNKS;

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
