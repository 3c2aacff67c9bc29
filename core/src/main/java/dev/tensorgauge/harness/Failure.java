package dev.tensorgauge.harness;

import dev.tensorgauge.model.Shape;
import org.jspecify.annotations.Nullable;

/**
 * Why something failed, in one line.
 *
 * @param badInput whether the user's input was at fault, and nothing had begun to run
 */
record Failure(String message, boolean badInput, @Nullable Throwable exception) {
    static Failure whileLoading(Throwable exception) {
        boolean badInput = exception instanceof IllegalArgumentException;
        return new Failure(
                badInput ? String.valueOf(exception.getMessage()) : "loading failed: " + describe(exception),
                badInput,
                exception);
    }

    static Failure at(Shape shape, Throwable exception) {
        return new Failure("at " + shape + ": " + describe(exception), false, exception);
    }

    /** Whether the heap ran out, or a model foresaw that it would; either way the remedy names the flag. */
    boolean isLackOfHeap() {
        return message.contains("-Xmx") || message.contains(OutOfMemoryError.class.getSimpleName());
    }

    static String describe(Throwable exception) {
        return exception
                + (exception instanceof OutOfMemoryError ? "; raise -Xmx, or use a smaller shape or precision" : "");
    }
}
