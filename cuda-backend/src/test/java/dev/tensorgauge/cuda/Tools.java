package dev.tensorgauge.cuda;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tensorgauge.engine.kit.Tiny;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;

/** The compilers and NVIDIA's files, which only the checks need. */
final class Tools {
    static final Path MODULE = Tiny.root().resolve("cuda-backend");

    private Tools() {}

    /** Part of the kit, such as the "include" of "cuda12". */
    static Path inKit(String part, String inside) throws IOException {
        try (Stream<Path> targets = Files.list(Path.of(System.getProperty("cuda.kit"), part, "targets"))) {
            return targets.findFirst().orElseThrow().resolve(inside);
        }
    }

    /** Empty if it succeeded, and otherwise what it printed. */
    static Optional<String> complaint(String... command) throws Exception {
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        return process.waitFor() == 0 ? Optional.empty() : Optional.of(output);
    }
}
