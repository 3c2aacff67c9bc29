package dev.tensorgauge.model;

/** Hears of generated tokens as they appear. */
@FunctionalInterface
public interface TokenSink {
    TokenSink NONE = () -> {};

    /** One more token is ready, for every sample of the batch. */
    void token();
}
