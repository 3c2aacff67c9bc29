package dev.tensorgauge.internal;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The texts of one column of a file.
 *
 * @param source the file and the column, and how many rows were passed over
 */
public record TextColumn(List<String> texts, String source) {
    static final List<String> USUAL_NAMES =
            List.of("text", "sentence", "prompt", "content", "query", "question", "instruction", "input");

    /** Each row's cell, blank or not, with the names of all columns if they have any. */
    record Cells(List<String> values, String column, List<String> names) {}

    /** Null leaves the column, or whether there is a header, to the file. */
    public static TextColumn read(Path file, @Nullable String column, @Nullable Boolean hasHeader) {
        String content = TextFiles.read(file);
        // Each line or cell becomes a string, however short.
        long pieces = content.chars()
                .filter(letter -> letter == '\n' || letter == ',' || letter == ';' || letter == '\t')
                .count();
        Heap.requireRoom(4L * content.length() + 128 * pieces, 0, "the texts of " + file, "use a sample of them");
        List<String> wanted = column == null ? USUAL_NAMES : List.of(normal(Require.named(column, "the column")));
        Cells cells =
                switch (file.toString().toLowerCase(Locale.ROOT).replaceFirst("(?s).*\\.", "")) {
                    case "csv", "tsv" -> new CsvColumn(file, content, wanted, hasHeader).cells();
                    case "jsonl", "ndjson", "json" -> fromJson(content, wanted, column == null, file);
                    default -> {
                        if (column != null) {
                            throw new IllegalArgumentException(
                                    file + " is read as one text a line, so it has no column '" + column
                                            + "'; name it .csv or .jsonl");
                        }
                        yield new Cells(
                                content.lines()
                                        .skip(requireNonNullElse(hasHeader, false) ? 1 : 0)
                                        .toList(),
                                "each line",
                                List.of());
                    }
                };
        List<String> found = cells.values().stream()
                .map(text -> text.replace("\r\n", "\n").strip())
                .filter(text -> !text.isEmpty())
                .toList();
        int blank = cells.values().size() - found.size();
        if (found.isEmpty()) {
            throw new IllegalArgumentException(
                    file + " holds no text" + (blank == 0 ? "" : " in " + cells.column()) + "; give at least one");
        }
        if (column == null && cells.names().size() > 1 && blank > found.size()) {
            throw new IllegalArgumentException(file + " is blank in " + blank + " of "
                    + cells.values().size() + " rows of " + cells.column()
                    + ", so that may not hold its texts; name one of " + listed(cells.names()) + " with --text-column");
        }
        List<String> usual = cells.names().stream()
                .filter(name -> USUAL_NAMES.contains(normal(name)))
                .toList();
        return new TextColumn(
                found,
                found.size() + " from " + cells.column() + " of " + file + ", with " + blank + " blank rows passed over"
                        + (column == null && usual.size() > 1 ? "; --text-column chooses among " + listed(usual) : ""));
    }

    private static Cells fromJson(String content, List<String> wanted, boolean anyLoneField, Path file) {
        List<String> texts = new ArrayList<>();
        Set<String> used = new LinkedHashSet<>();
        Set<String> all = new LinkedHashSet<>();
        for (JsonNode record : Json.parseSequence(content, file.toString())) {
            String where = file + " record " + (texts.size() + 1);
            JsonNode text = record;
            if (record.isObject()) {
                List<String> names =
                        Json.fields(record).stream().map(Map.Entry::getKey).toList();
                int index = indexOf(wanted, names);
                if (index < 0 && !(anyLoneField && names.size() == 1)) {
                    throw noSuchColumn(where, names, wanted);
                }
                text = record.path(names.get(Math.max(0, index)));
                used.add(names.get(Math.max(0, index)));
                all.addAll(names);
            }
            if (!text.isTextual() && !text.isNull()) {
                throw new IllegalArgumentException(
                        where + " holds a value of type " + text.getNodeType() + "; expected a string");
            }
            texts.add(text.asText(""));
        }
        return new Cells(texts, used.isEmpty() ? "each record" : "the field " + listed(used), List.copyOf(all));
    }

    /** Where the first of the wanted names stands among these, or -1. */
    static int indexOf(List<String> wanted, List<String> names) {
        List<String> normal = names.stream().map(TextColumn::normal).toList();
        return wanted.stream()
                .mapToInt(normal::indexOf)
                .filter(index -> index >= 0)
                .findFirst()
                .orElse(-1);
    }

    static IllegalArgumentException noSuchColumn(String where, List<String> names, List<String> wanted) {
        return new IllegalArgumentException(where + " has the columns " + listed(names) + " and none called '"
                + wanted.get(0) + "'; name the column that holds the texts, or in a table give its number from 1");
    }

    static String listed(Collection<String> names) {
        return names.stream()
                .limit(12)
                .map(name -> "'" + Units.abridged(name.strip(), 30) + "'")
                .collect(joining(", "));
    }

    static String normal(String name) {
        return name.replace('\u00a0', ' ').strip().toLowerCase(Locale.ROOT);
    }
}
