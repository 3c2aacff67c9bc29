package dev.tensorgauge.profile;

/** A stretch of time that ends when it is closed. Close it once, on the thread that opened it. */
public interface Span extends AutoCloseable {
    /** A span that measures nothing. */
    Span NONE = () -> {};

    @Override
    void close();
}
