package dev.tensorgauge.profile;

import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * An accumulator that can be read both since the start and by interval, though only one is written to. Not thread-safe.
 */
final class Tally<T> {
    enum Reading {
        TOTAL,
        INTERVAL,
        RESET
    }

    private final Supplier<T> empty;
    private final BiConsumer<T, T> addInto;

    // Made on first use: a histogram is large, and many tallies are never read by interval.
    private @Nullable T earlier;
    private @Nullable T current;

    Tally(Supplier<T> empty, BiConsumer<T, T> addInto) {
        this.empty = empty;
        this.addInto = addInto;
    }

    T current() {
        if (current == null) {
            current = empty.get();
        }
        return current;
    }

    T read(Reading reading) {
        T copy = empty.get();
        if (reading == Reading.TOTAL && earlier != null) {
            addInto.accept(copy, earlier);
        }
        if (current != null) {
            addInto.accept(copy, current);
        }
        if (reading == Reading.INTERVAL) {
            earlier = earlier == null ? empty.get() : earlier;
            addInto.accept(earlier, copy);
        } else if (reading == Reading.RESET) {
            earlier = null;
        }
        current = reading == Reading.TOTAL ? current : null;
        return copy;
    }
}
