package dev.tensorgauge.report;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One column of a table of rows. Its cell is null for what was not measured. */
record Column(String heading, Function<Result, @Nullable String> cell) {

    /** From a part of a row that may itself be absent. */
    static <T> Column column(String heading, Function<Result, @Nullable T> part, Function<T, @Nullable String> text) {
        return new Column(heading, row -> {
            T value = part.apply(row);
            return value == null ? null : text.apply(value);
        });
    }
}
