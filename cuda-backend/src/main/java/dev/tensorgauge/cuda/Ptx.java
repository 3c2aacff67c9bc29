package dev.tensorgauge.cuda;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The compiled kernels that the jar carries, and the parameters that each declares. */
final class Ptx {
    static final String TEXT = read();

    private static final Map<String, List<String>> PARAMETERS = Pattern.compile("\\.entry (\\w+)\\(([^)]*)\\)")
            .matcher(TEXT)
            .results()
            .collect(Collectors.toMap(entry -> entry.group(1), entry -> types(entry.group(2))));

    private Ptx() {}

    private static String read() {
        try (InputStream resource = requireNonNull(Ptx.class.getResourceAsStream("kernels.ptx"))) {
            return new String(resource.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static List<String> types(String declarations) {
        return Pattern.compile("\\.param \\.(\\w+)")
                .matcher(declarations)
                .results()
                .map(parameter -> parameter.group(1))
                .toList();
    }

    static Set<String> kernels() {
        return PARAMETERS.keySet();
    }

    /** The driver copies a launch's arguments blindly, so a double given for a float would be a wrong number. */
    static void check(String kernel, Number... arguments) {
        List<String> given = Stream.of(arguments)
                .map(argument -> switch (argument) {
                    case Long _ -> "u64";
                    case Integer _ -> "u32";
                    case Float _ -> "f32";
                    default -> argument.getClass().getSimpleName();
                })
                .toList();
        if (!given.equals(PARAMETERS.get(kernel))) {
            throw new IllegalStateException(
                    "kernel " + kernel + " takes " + PARAMETERS.get(kernel) + ", and was given " + given);
        }
    }
}
