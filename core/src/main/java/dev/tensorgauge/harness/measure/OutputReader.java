package dev.tensorgauge.harness.measure;

import dev.tensorgauge.harness.plan.CallOutput;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads a call's result as numbers and text, so that it can be held against another JVM's. */
final class OutputReader {
    // Enough for a vocabulary of logits; the rest of a larger result is counted, and not compared.
    private static final int MOST_NUMBERS = 1 << 18;
    private static final int DEEPEST = 16;

    private final List<Double> numbers = new ArrayList<>();
    private final StringBuilder text = new StringBuilder();

    private OutputReader() {}

    /** Empty if it holds an object that tells nothing of its value. */
    static Optional<CallOutput> read(@Nullable Object result) throws ReflectiveOperationException {
        OutputReader reader = new OutputReader();
        return result != null && reader.add(result, 0)
                ? Optional.of(new CallOutput(reader.numbers, reader.text.toString()))
                : Optional.empty();
    }

    private boolean add(@Nullable Object value, int depth) throws ReflectiveOperationException {
        if (value instanceof Number number) {
            if (numbers.size() < MOST_NUMBERS) {
                numbers.add(number.doubleValue());
            }
            return true;
        }
        List<?> parts = value == null ? null : partsOf(value);
        if (parts == null) {
            text.append(value).append('\n');
            return value == null || value.getClass().getMethod("toString").getDeclaringClass() != Object.class;
        }
        text.append(parts.size()).append(':');
        for (Object part : parts) {
            if (depth == DEEPEST || !add(part, depth + 1)) {
                return false;
            }
        }
        return true;
    }

    private static @Nullable List<?> partsOf(Object value) throws ReflectiveOperationException {
        if (value.getClass().isArray()) {
            return IntStream.range(0, Array.getLength(value))
                    .mapToObj(i -> Array.get(value, i))
                    .toList();
        }
        if (value instanceof Map<?, ?> map) {
            return map.entrySet().stream()
                    .sorted(Comparator.comparing(entry -> String.valueOf(entry.getKey())))
                    .map(entry -> Arrays.asList(String.valueOf(entry.getKey()), entry.getValue()))
                    .toList();
        }
        if (value instanceof Set<?> set) {
            return set.stream().sorted(Comparator.comparing(String::valueOf)).toList();
        }
        if (value instanceof Collection<?> collection) {
            return new ArrayList<>(collection);
        }
        if (!(value instanceof Record)) {
            return null;
        }
        List<@Nullable Object> parts = new ArrayList<>();
        for (RecordComponent component : value.getClass().getRecordComponents()) {
            Method accessor = component.getAccessor();
            if (!accessor.trySetAccessible()) {
                return null;
            }
            parts.add(accessor.invoke(value));
        }
        return parts;
    }
}
