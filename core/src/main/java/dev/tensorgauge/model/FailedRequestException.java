package dev.tensorgauge.model;

import java.io.IOException;

/** A request that failed in a known way, by which a report counts it. */
public final class FailedRequestException extends IOException {
    private final String kind;

    /** @param kind a few words that are the same for like failures, such as "HTTP 429" */
    public FailedRequestException(String kind, String message) {
        super(message);
        this.kind = kind;
    }

    public String kind() {
        return kind;
    }

    @Override
    @SuppressWarnings("OverrideThrowableToString") // Warnings quote this, and the kind tells more than the class.
    public String toString() {
        return kind + ": " + getMessage();
    }
}
