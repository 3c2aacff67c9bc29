package dev.tensorgauge.model;

/** Hears of generated tokens as they appear. */
@FunctionalInterface
public interface TokenSink {
    TokenSink NONE = () -> {};

    /** One more token is ready, for every sample of the batch; or from a stream of text, one more chunk. */
    void token();

    /**
     * The request leaves the client now, so the time that it took to make is not the model's. Tell this within the call,
     * and before anything waits for the server, or for a connection to it.
     */
    default void sending() {}

    /** Tells a request's true counts, before it ends, where its chunks may not be single tokens. 0 prompt tokens are unknown. */
    default void counted(int promptTokens, int outputTokens, TokenSource source) {}
}
