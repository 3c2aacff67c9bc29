package dev.tensorgauge.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tensorgauge.engine.kit.Tiny;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;

/** One run of the command, in this JVM. */
record Run(int code, String out, String err) {
    /** Splits at spaces; "tiny:bert" stands for that checkpoint's folder, and each "{}" for the next path. */
    static Run of(String line, Path... paths) {
        Iterator<Path> next = List.of(paths).iterator();
        String[] arguments = Stream.of(line.split(" "))
                .map(word -> word.equals("{}")
                        ? next.next().toString()
                        : word.startsWith("tiny:")
                                ? Tiny.folder(word.substring(5)).toString()
                                : word)
                .toArray(String[]::new);
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ByteArrayOutputStream err = new ByteArrayOutputStream();
        PrintStream realOut = System.out;
        PrintStream realErr = System.err;
        try {
            System.setOut(new PrintStream(out, true, StandardCharsets.UTF_8));
            System.setErr(new PrintStream(err, true, StandardCharsets.UTF_8));
            return new Run(
                    Main.run(arguments), out.toString(StandardCharsets.UTF_8), err.toString(StandardCharsets.UTF_8));
        } finally {
            System.setOut(realOut);
            System.setErr(realErr);
        }
    }

    Run expect(int expected) {
        assertThat(code).as(err + out).isEqualTo(expected);
        return this;
    }

    JsonNode json() {
        try {
            return new ObjectMapper().readTree(out);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
