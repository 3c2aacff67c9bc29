package dev.tensorgauge.openai;

import java.util.Locale;

/** Which of a server's operations is measured. */
public enum Api {
    CHAT("/chat/completions"),
    COMPLETIONS("/completions"),
    EMBEDDINGS("/embeddings");

    final String path;

    Api(String path) {
        this.path = path;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
