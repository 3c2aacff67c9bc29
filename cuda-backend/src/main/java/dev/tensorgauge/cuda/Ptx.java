package dev.tensorgauge.cuda;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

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
        return Pattern.compile("\\.param \\.(?:align \\d+ \\.)?(\\w+) \\w+(\\[\\d+])?")
                .matcher(declarations)
                .results()
                .map(parameter -> parameter.group(1) + requireNonNullElse(parameter.group(2), ""))
                .toList();
    }

    static Set<String> kernels() {
        return PARAMETERS.keySet();
    }

    /** The driver copies a launch's arguments blindly, so a double given for a float would be a wrong number. */
    static void check(String kernel, List<Object> arguments) {
        List<String> given = arguments.stream().map(Ptx::typeOf).toList();
        if (!given.equals(PARAMETERS.get(kernel))) {
            throw new IllegalStateException(
                    "kernel " + kernel + " takes " + PARAMETERS.get(kernel) + ", and was given " + given);
        }
    }

    private static String typeOf(Object argument) {
        return switch (argument) {
            case Address _ -> "u64";
            case Integer _, Enum<?> _ -> "u32";
            case Float _ -> "f32";
            case Struct struct -> {
                IntSummaryStatistics fields =
                        struct.fields().stream().mapToInt(Ptx::bytesOf).summaryStatistics();
                yield "b8[" + Math.ceilDiv(fields.getSum(), fields.getMax()) * fields.getMax() + "]";
            }
            default -> argument.getClass().getSimpleName();
        };
    }

    static int bytesOf(Object field) {
        return field instanceof Address ? Long.BYTES : Integer.BYTES;
    }
}
