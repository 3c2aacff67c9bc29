package dev.tensorgauge.model;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ServiceLoader;

/** Turns text into token ids. Thread-safe. */
public interface Tokenizer extends AutoCloseable {
    /** The ids of a text, with the model's special tokens and no padding. */
    Tokens encode(String text);

    @Override
    void close();

    /** Token ids, and whether the text was cut to fit. */
    record Tokens(int[] ids, boolean truncated) {}

    /** Opens a Hugging Face {@code tokenizer.json}; found with {@link ServiceLoader}. */
    interface Provider {
        /** With {@code lowerCase}, texts are put in lower case before the tokenizer sees them. */
        Tokenizer open(Path tokenizerJson, int maxTokens, boolean lowerCase) throws IOException;
    }
}
