package dev.tensorgauge.model;

import dev.tensorgauge.internal.Require;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One way to load a model. A null part leaves the choice to the model.
 *
 * @param parameters settings of the user's own, by name, for a model with {@link Axis#PARAMETERS}
 */
public record Variant(
        @Nullable String backend,
        @Nullable Precision precision,
        @Nullable Integer threads,
        Map<String, String> parameters) {
    public static final Variant DEFAULT = new Variant(null, null, null);

    public Variant {
        if (threads != null) {
            Require.atLeast(1, threads, "thread count");
        }
        parameters = Require.parameters(parameters);
    }

    public Variant(@Nullable String backend, @Nullable Precision precision, @Nullable Integer threads) {
        this(backend, precision, threads, Map.of());
    }

    public Variant withBackend(String backend) {
        return new Variant(backend, precision, threads, parameters);
    }

    public Variant withPrecision(Precision precision) {
        return new Variant(backend, precision, threads, parameters);
    }

    public Variant withThreads(int threads) {
        return new Variant(backend, precision, threads, parameters);
    }

    /** The value is kept as its text, which is what a fork and a report can hold. */
    public Variant withParameter(String name, Object value) {
        Map<String, String> more = new HashMap<>(parameters);
        more.put(name, value.toString());
        return new Variant(backend, precision, threads, more);
    }

    /** Throws {@link IllegalArgumentException} if the run gave no such parameter. */
    public String parameter(String name) {
        String value = parameters.get(name);
        if (value == null) {
            throw new IllegalArgumentException("the model asks for the parameter " + name + ", and was given "
                    + (parameters.isEmpty() ? "none" : String.join(", ", parameters.keySet()))
                    + "; give it with parameter(name, values) or --param");
        }
        return value;
    }

    public int intParameter(String name) {
        try {
            return Integer.parseInt(parameter(name));
        } catch (NumberFormatException e) {
            throw new IllegalArgumentException(
                    "the parameter " + name + " is '" + parameter(name) + "'; give a whole number", e);
        }
    }

    @Override
    public String toString() {
        String threadCount = threads == null ? null : threads + (threads == 1 ? " thread" : " threads");
        return Stream.concat(Stream.of(backend, precision, threadCount), parameters.entrySet().stream())
                .filter(Objects::nonNull)
                .map(String::valueOf)
                .collect(Collectors.joining(" "));
    }
}
