package dev.tensorgauge.harness.plan;

import dev.tensorgauge.internal.Heap;
import dev.tensorgauge.model.CapReachedException;
import dev.tensorgauge.model.Shape;
import dev.tensorgauge.report.Status;
import org.jspecify.annotations.Nullable;

/** Why a row or a command came to nothing. Decisions rest on its kind, and never on the words of its message. */
public final class Failure extends Exception {
    /** The first three fail a row, and the others skip it. */
    public enum Kind {
        FAULT,
        LACK_OF_HEAP,
        /** Direct buffers or threads ran out, or the kernel killed a fork. */
        LACK_OF_OTHER_MEMORY,
        /** The heap that the run itself chose was too small, which is an answer and no fault. */
        OVER_CHOSEN_HEAP,
        /** The model said beforehand that it can't run so. */
        IMPOSSIBLE,
        /** The time budget, or a cap on requests or tokens, ran out. */
        OUT_OF_TIME,
        INTERRUPTED
    }

    private final Kind kind;
    private final boolean badInput;

    /** {@code badInput} says that the user's input was at fault. */
    public Failure(Kind kind, String message, boolean badInput, @Nullable Throwable cause) {
        super(message, cause);
        this.kind = kind;
        this.badInput = badInput;
    }

    public static Failure of(Kind kind, String message) {
        return new Failure(kind, message, false, null);
    }

    public static Failure outOfTime() {
        return of(Kind.OUT_OF_TIME, Deadline.REASON);
    }

    public static Failure interrupted() {
        return of(Kind.INTERRUPTED, "the run was interrupted");
    }

    /** A refusal speaks for itself, and anything else is told after {@code opening}. */
    public static Failure whileSettingUp(String opening, Throwable cause) {
        boolean refused = cause instanceof IllegalArgumentException;
        return new Failure(
                kindOf(cause),
                refused ? String.valueOf(cause.getMessage()) : opening + describe(cause),
                refused,
                cause);
    }

    public static Failure at(Shape shape, Throwable cause) {
        return new Failure(
                kindOf(cause),
                "at " + shape + ": " + describe(cause),
                cause instanceof IllegalArgumentException,
                cause);
    }

    private static Kind kindOf(Throwable cause) {
        if (cause instanceof CapReachedException) {
            return Kind.OUT_OF_TIME;
        }
        if (Heap.ranOut(cause)) {
            return Kind.LACK_OF_HEAP;
        }
        return cause instanceof OutOfMemoryError ? Kind.LACK_OF_OTHER_MEMORY : Kind.FAULT;
    }

    private static String describe(Throwable cause) {
        if (cause instanceof CapReachedException) {
            return String.valueOf(cause.getMessage());
        }
        boolean needsRemedy = cause instanceof OutOfMemoryError && Heap.ranOut(cause);
        return cause + (needsRemedy ? "; raise -Xmx, or use a smaller shape or precision" : "");
    }

    public Kind kind() {
        return kind;
    }

    public boolean isBadInput() {
        return badInput;
    }

    public Status status() {
        return kind == Kind.FAULT || kind == Kind.LACK_OF_HEAP || kind == Kind.LACK_OF_OTHER_MEMORY
                ? Status.FAILED
                : Status.SKIPPED;
    }

    public String reason() {
        return String.valueOf(getMessage());
    }
}
