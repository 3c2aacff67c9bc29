package dev.tensorgauge.cli;

import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads the values of flags as people type them. */
final class Arguments {
    private static final Set<String> LIST_FLAGS = Set.of(
            "--batch-sizes",
            "--seq-lengths",
            "--precisions",
            "--backend",
            "--threads",
            "--callers",
            "--rate",
            "--ids",
            "--param",
            "--figures",
            "--budget");

    private Arguments() {}

    /** Puts a list that the shell split at its spaces, as in {@code --batch-sizes 1, 8}, together again. */
    static String[] joinLists(String[] arguments) {
        List<String> joined = new ArrayList<>();
        boolean inList = false;
        for (String argument : arguments) {
            if (inList && !argument.startsWith("-") && (joined.getLast().endsWith(",") || argument.startsWith(","))) {
                joined.add(joined.removeLast() + argument);
            } else {
                inList = (!joined.isEmpty() && LIST_FLAGS.contains(joined.getLast()))
                        || (argument.contains("=") && LIST_FLAGS.contains(argument.replaceFirst("=.*", "")));
                joined.add(argument);
            }
        }
        return joined.toArray(String[]::new);
    }

    static List<String> words(String list) {
        return Stream.of(list.split("[,;\\s]+")).filter(word -> !word.isEmpty()).toList();
    }

    static int[] integers(String list, String flag) {
        return words(list.replaceAll("^\\s*\\[|]\\s*$", "")).stream()
                .mapToInt(word -> {
                    if (!word.matches("[-+]?\\d{1,9}")) {
                        throw new IllegalArgumentException(
                                flag + " has '" + word + "', which is not a whole number; write it like 1,8");
                    }
                    return Integer.parseInt(word);
                })
                .toArray();
    }

    /** Each is a name, an equals sign, and values between commas. A name that comes again adds to its values. */
    static Map<String, List<String>> parameters(List<String> given, String flag) {
        Map<String, List<String>> parameters = new LinkedHashMap<>();
        for (String text : given) {
            String[] parts = text.split("=", 2);
            if (parts.length < 2) {
                throw new IllegalArgumentException(flag + " is '" + text + "'; write it like efSearch=16,64");
            }
            Stream.of(parts[1].split(",", -1))
                    .map(String::strip)
                    .filter(value -> !value.isEmpty())
                    .forEach(parameters.computeIfAbsent(parts[0].strip(), _ -> new ArrayList<>())::add);
        }
        return parameters;
    }

    static double number(String text, String flag) {
        if (!text.strip().matches("[-+]?\\d*\\.?\\d+")) {
            throw new IllegalArgumentException(flag + " has '" + text + "', which is not a number; write it like 2.5");
        }
        return Double.parseDouble(text);
    }

    /** "5%" or "0.05". A bare "5" could mean either, so it is refused. */
    static double fraction(String text, String flag) {
        boolean percent = text.strip().endsWith("%");
        double value = number(text.replace("%", ""), flag) / (percent ? 100 : 1);
        if (!(value > 0 && value < 1)) {
            throw new IllegalArgumentException(flag + " is " + text + "; use a value between 0% and 100%, such as 5%");
        }
        return value;
    }

    static Duration duration(String text, String flag) {
        Matcher duration = Pattern.compile("(\\d*\\.?\\d+)\\s*(ms|s|m|min|h|)")
                .matcher(text.strip().toLowerCase(Locale.ROOT));
        if (!duration.matches()) {
            throw new IllegalArgumentException(flag + " is '" + text + "'; write it like 30s, 10m or 1h");
        }
        double seconds =
                switch (duration.group(2)) {
                    case "ms" -> 1e-3;
                    case "m", "min" -> 60;
                    case "h" -> 3600;
                    default -> 1;
                };
        return Duration.ofNanos((long) (Double.parseDouble(duration.group(1)) * seconds * 1e9));
    }
}
