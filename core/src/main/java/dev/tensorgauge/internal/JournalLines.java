package dev.tensorgauge.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * The layout of a journal: a JSON object on each line, of which the first begins with {@link #OPENING}. Lines are only
 * ever appended, so a kill can tear the last one alone.
 */
public final class JournalLines {
    public static final String OPENING = "{\"journal\":";

    private JournalLines() {}

    /** Whether this is a journal as it was written, which can be read line by line whatever its size. */
    public static boolean isJournal(Path file) {
        if (!Files.isRegularFile(file)) {
            return false;
        }
        try (InputStream in = Files.newInputStream(file)) {
            return OPENING.equals(new String(in.readNBytes(OPENING.length()), UTF_8));
        } catch (IOException e) {
            throw unreadable(file, e);
        }
    }

    public static void forEach(Path file, Consumer<JsonNode> records) {
        // This reader puts up with a character that was torn in two.
        try (BufferedReader lines = new BufferedReader(new InputStreamReader(Files.newInputStream(file), UTF_8))) {
            forEach(lines.lines(), file.toString(), records);
        } catch (IOException | UncheckedIOException e) {
            throw unreadable(file, e);
        }
    }

    /** Passes over a last line that is not whole. */
    public static void forEach(Stream<String> text, String what, Consumer<JsonNode> records) {
        Iterator<String> lines = text.filter(line -> !line.isBlank()).iterator();
        for (int number = 1; lines.hasNext(); number++) {
            JsonNode record;
            try {
                record = Json.parse(lines.next(), "record " + number + " of " + what);
            } catch (IllegalArgumentException broken) {
                if (lines.hasNext() || Heap.ranOut(broken)) {
                    throw broken;
                }
                return;
            }
            records.accept(record);
        }
    }

    private static IllegalArgumentException unreadable(Path file, Exception cause) {
        return new IllegalArgumentException(file + " can't be read (" + cause + "); check its permissions", cause);
    }
}
