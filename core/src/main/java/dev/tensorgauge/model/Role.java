package dev.tensorgauge.model;

import java.util.Locale;

/** The part that an op plays in a model. */
public enum Role {
    EMBEDDING,
    ATTENTION_PROJECTION,
    ATTENTION_CORE,
    FFN,
    LM_HEAD,
    NORM,
    OTHER;

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
