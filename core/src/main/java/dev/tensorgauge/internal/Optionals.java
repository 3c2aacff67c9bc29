package dev.tensorgauge.internal;

import java.util.OptionalDouble;
import java.util.OptionalLong;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/** For figures that a record stores as null when they are absent. */
public final class Optionals {
    private Optionals() {}

    /** The two merged, or else the one that is there. */
    public static <T> @Nullable T merged(@Nullable T first, @Nullable T second, BinaryOperator<T> merge) {
        return first == null ? second : second == null ? first : merge.apply(first, second);
    }

    public static @Nullable Long boxed(OptionalLong value) {
        return value.isPresent() ? value.getAsLong() : null;
    }

    public static @Nullable Double boxed(OptionalDouble value) {
        return value.isPresent() ? value.getAsDouble() : null;
    }
}
