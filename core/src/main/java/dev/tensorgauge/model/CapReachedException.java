package dev.tensorgauge.model;

/** Thrown in place of making a call that would exceed an allowance. The row keeps what it has, and later ones are skipped. */
public final class CapReachedException extends RuntimeException {
    public CapReachedException(String message) {
        super(message);
    }
}
