package dev.tensorgauge.model;

import dev.tensorgauge.internal.Require;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One way to load a model. A null part leaves the choice to the model. */
public record Variant(
        @Nullable String backend,
        @Nullable Precision precision,
        @Nullable Integer threads) {
    public static final Variant DEFAULT = new Variant(null, null, null);

    public Variant {
        if (threads != null) {
            Require.atLeast(1, threads, "thread count");
        }
    }

    public Variant withBackend(String backend) {
        return new Variant(backend, precision, threads);
    }

    public Variant withPrecision(Precision precision) {
        return new Variant(backend, precision, threads);
    }

    public Variant withThreads(int threads) {
        return new Variant(backend, precision, threads);
    }

    @Override
    public String toString() {
        String threadCount = threads == null ? null : threads + (threads == 1 ? " thread" : " threads");
        return Stream.of(backend, precision, threadCount)
                .filter(Objects::nonNull)
                .map(String::valueOf)
                .collect(Collectors.joining(" "));
    }
}
