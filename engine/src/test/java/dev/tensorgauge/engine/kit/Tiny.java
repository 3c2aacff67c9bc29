package dev.tensorgauge.engine.kit;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The tiny checkpoints that tools/make_references.py wrote, with what transformers computed from them. */
public final class Tiny {
    public static final List<String> ENCODERS = List.of("bert", "roberta", "xlm-roberta", "distilbert");
    public static final List<String> DECODERS = List.of("gpt2", "llama3", "llama-v4", "qwen2", "qwen3", "phi");

    private Tiny() {}

    public static Path root() {
        return Path.of(System.getProperty("tensorgauge.root"));
    }

    public static Path folder(String name) {
        return root().resolve("engine/src/test/resources/tiny").resolve(name);
    }

    public static <T> T expected(String name, String pointer, Class<T> type) {
        return read(folder(name).resolve("expected.json"), pointer, type);
    }

    public static <T> T read(Path json, String pointer, Class<T> type) {
        try {
            ObjectMapper mapper = new ObjectMapper();
            return mapper.treeToValue(mapper.readTree(json.toFile()).at(pointer), type);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A copy that a test may damage. */
    public static Path copy(String name, Path into) throws IOException {
        Path target = into.resolve(name + " copy");
        try (Stream<Path> files = Files.walk(folder(name))) {
            for (Path file : files.toList()) {
                Files.copy(file, target.resolve(folder(name).relativize(file)));
            }
        }
        return target;
    }

    /** The largest difference, as a share of the largest expected magnitude; NaN if there is a NaN. */
    public static double relativeError(float[] actual, double[] expected) {
        assertThat(actual).hasSize(expected.length);
        double error = IntStream.range(0, actual.length)
                .mapToDouble(i -> Math.abs(actual[i] - expected[i]))
                .max()
                .orElseThrow();
        return error
                / Math.max(1e-30, DoubleStream.of(expected).map(Math::abs).max().orElseThrow());
    }
}
