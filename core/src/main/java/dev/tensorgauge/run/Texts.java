package dev.tensorgauge.run;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tensorgauge.internal.Heap;
import dev.tensorgauge.internal.Json;
import dev.tensorgauge.internal.Require;
import dev.tensorgauge.internal.TextFiles;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Sets of real text, for accuracy and for replay. */
public final class Texts {
    private static final List<String> USUAL_COLUMNS =
            List.of("text", "sentence", "prompt", "content", "query", "question", "input");
    private static final int SMALL_SET = 32;

    private Texts() {}

    /** 32 short English passages on eight subjects, written for this project. */
    public static List<String> builtIn() {
        return builtInLarge().subList(0, SMALL_SET);
    }

    /** 128 such passages, the 32 among them. */
    public static List<String> builtInLarge() {
        try (InputStream in = Objects.requireNonNull(Texts.class.getResourceAsStream("texts.txt"))) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8).lines().toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /**
     * Reads a .csv or .tsv file, JSON Lines (.jsonl, .ndjson), a .json array, or else one text a line. The column or
     * field is the only one, or the one with a usual name such as "text". Blank texts are passed over.
     */
    public static List<String> read(Path file) {
        return readColumn(file, null);
    }

    /** Reads the named column or field, in any letter case. */
    public static List<String> read(Path file, String column) {
        return readColumn(file, Require.named(column, "the column"));
    }

    private static List<String> readColumn(Path file, @Nullable String column) {
        String content = TextFiles.read(file);
        // Each line or cell becomes a string, however short.
        long pieces = content.chars()
                .filter(letter -> letter == '\n' || letter == ',' || letter == ';' || letter == '\t')
                .count();
        Heap.requireRoom(4L * content.length() + 128 * pieces, 0, "the texts of " + file, "use a sample of them");
        String extension = file.toString().toLowerCase(Locale.ROOT).replaceFirst("(?s).*\\.", "");
        List<String> wanted = column == null ? USUAL_COLUMNS : List.of(normal(column));
        Stream<String> texts =
                switch (extension) {
                    case "csv", "tsv" -> Csv.column(content, wanted, column == null, file).stream();
                    case "jsonl", "ndjson", "json" -> fromJson(content, wanted, column == null, file).stream();
                    default -> {
                        if (column != null) {
                            throw new IllegalArgumentException(
                                    file + " is read as one text a line, so it has no column '" + column
                                            + "'; name it .csv or .jsonl");
                        }
                        yield content.lines();
                    }
                };
        List<String> found = texts.map(text -> text.replace("\r\n", "\n").strip())
                .filter(text -> !text.isEmpty())
                .toList();
        if (found.isEmpty()) {
            throw new IllegalArgumentException(file + " holds no text; give at least one");
        }
        return found;
    }

    private static List<String> fromJson(String content, List<String> wanted, boolean anyLoneField, Path file) {
        List<String> texts = new ArrayList<>();
        for (JsonNode record : Json.parseSequence(content, file.toString())) {
            String where = file + " record " + (texts.size() + 1);
            JsonNode text = record.isObject() ? field(record, wanted, anyLoneField, where) : record;
            if (!text.isTextual() && !text.isNull()) {
                throw new IllegalArgumentException(
                        where + " holds a value of type " + text.getNodeType() + "; expected a string");
            }
            texts.add(text.asText(""));
        }
        return texts;
    }

    private static JsonNode field(JsonNode record, List<String> wanted, boolean anyLoneField, String where) {
        List<String> names = record.properties().stream().map(Map.Entry::getKey).toList();
        int index = indexOf(wanted, names);
        if (index < 0 && !(anyLoneField && names.size() == 1)) {
            throw noSuchColumn(where, names, wanted);
        }
        return record.path(names.get(Math.max(0, index)));
    }

    /** Where the first of the wanted names stands among these, or -1. */
    static int indexOf(List<String> wanted, List<String> names) {
        List<String> normal = names.stream().map(Texts::normal).toList();
        return wanted.stream()
                .mapToInt(normal::indexOf)
                .filter(index -> index >= 0)
                .findFirst()
                .orElse(-1);
    }

    static IllegalArgumentException noSuchColumn(String where, List<String> names, List<String> wanted) {
        return new IllegalArgumentException(where + " has the columns "
                + names.stream()
                        .limit(12)
                        .map(name -> name.substring(0, Math.min(30, name.length())))
                        .toList() + " and none called '" + wanted.get(0) + "'; name the column that holds the texts");
    }

    private static String normal(String name) {
        return name.replace('\u00a0', ' ').strip().toLowerCase(Locale.ROOT);
    }
}
