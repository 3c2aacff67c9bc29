package dev.tensorgauge.internal;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Argument checks whose messages give the value, what was expected and the remedy. */
public final class Require {
    private static final int MOST_CHARACTERS = 1_000_000;

    private Require() {}

    public static int atLeast(int minimum, int value, String what) {
        if (value < minimum) {
            throw new IllegalArgumentException(what + " is " + value + "; use " + minimum + " or more");
        }
        return value;
    }

    public static double positive(double value, String what) {
        if (!(value > 0) || Double.isInfinite(value)) {
            throw new IllegalArgumentException(what + " is " + value + "; use a number above 0");
        }
        return value;
    }

    public static Duration positive(Duration value, String what) {
        if (value.isNegative() || value.isZero()) {
            throw new IllegalArgumentException(what + " is " + value + "; use a duration above 0");
        }
        return value;
    }

    public static double fraction(double value, String what) {
        if (!(value > 0 && value < 1)) {
            throw new IllegalArgumentException(
                    what + " is " + value + "; use a fraction between 0 and 1, such as 0.05 for 5%");
        }
        return value;
    }

    public static double percentile(double value) {
        if (!(value >= 0 && value <= 100)) {
            throw new IllegalArgumentException("percentile is " + value + "; use 0 to 100");
        }
        return value;
    }

    public static String named(String value, String what) {
        if (value == null || value.isBlank()) {
            throw new IllegalArgumentException(what + " is empty; give a name");
        }
        return value;
    }

    /** A text that a tokenizer can take: it makes a hundred bytes of native memory of each character before it truncates. */
    public static String text(String text) {
        if (text.length() > MOST_CHARACTERS) {
            throw new IllegalArgumentException("a text has " + text.length() + " characters, and the limit is "
                    + MOST_CHARACTERS + "; cut it shorter");
        }
        return text;
    }

    /** An exact sum from a stored file, where an exponent could ask for a billion digits. */
    public static BigDecimal decimal(String text) {
        if (!text.matches("-?\\d{1,2000}(\\.\\d{1,2000})?(E[-+]?\\d{1,3})?")) {
            throw new IllegalArgumentException(
                    "'" + text.substring(0, Math.min(30, text.length())) + "' is not a decimal sum");
        }
        return new BigDecimal(text);
    }

    /** The values of one axis of a sweep, in order and without repeats. */
    public static <T> List<T> axis(List<T> values, String what) {
        if (values.isEmpty()) {
            throw new IllegalArgumentException("no " + what + " given; give at least one");
        }
        return List.copyOf(new LinkedHashSet<>(values));
    }

    public static List<Integer> counts(int[] values, String what) {
        return axis(
                Arrays.stream(values).mapToObj(value -> atLeast(1, value, what)).toList(), what);
    }

    /** A user's parameters in the order of their names, which become the headings of columns. A file may have none. */
    public static Map<String, String> parameters(@Nullable Map<String, String> parameters) {
        Map<String, String> sorted = new TreeMap<>(parameters == null ? Map.of() : parameters);
        sorted.forEach((name, value) -> {
            if (!name.matches("\\p{L}[\\p{L}\\p{N}_.-]*") || value == null) {
                throw new IllegalArgumentException("a parameter is called '" + name + "', with the value " + value
                        + "; give it a value, and a name such as efSearch, of letters, digits, '_', '.' and '-'");
            }
        });
        return Collections.unmodifiableMap(sorted);
    }
}
