package dev.tensorgauge.quality;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.tensorgauge.internal.Delimited;
import dev.tensorgauge.internal.Json;
import java.nio.file.Path;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A table of CSV, TSV or JSON, with its header found. A cell is a JSON value, so that it can be a list.
 *
 * @param names each column's, in lower case; or its number from 1, if there is no header
 */
record Sheet(List<String> names, boolean hasHeader, List<Line> lines) {
    private static final int ROWS_LOOKED_AT = 200;

    /** A row, and where it stands in its file. */
    record Line(String id, List<JsonNode> cells) {
        JsonNode cell(int column) {
            return column < cells.size() ? cells.get(column) : JsonNodeFactory.instance.nullNode();
        }

        String text(int column) {
            return cell(column)
                    .asText("")
                    .replace("\r\n", "\n")
                    .replace('\u00a0', ' ')
                    .strip();
        }

        /** A decimal comma is read too, since a cell holds one number. */
        OptionalDouble number(int column) {
            String text = Normalizer.normalize(text(column), Normalizer.Form.NFKC)
                    .toLowerCase(Locale.ROOT)
                    .replace('\u2212', '-');
            if (text.matches("true|false")) {
                return OptionalDouble.of(text.equals("true") ? 1 : 0);
            }
            return text.length() < 40 && text.matches("[-+]?(\\d+[.,]?\\d*|[.,]\\d+)(e[-+]?\\d{1,2})?")
                    ? OptionalDouble.of(Double.parseDouble(text.replace(',', '.')))
                    : OptionalDouble.empty();
        }
    }

    static Sheet read(Path file, String content, Reading reading) {
        if (content.startsWith("PK\3\4") || content.startsWith("PAR1") || content.indexOf('\0') >= 0) {
            throw new IllegalArgumentException(file + " is not text; save it as CSV, TSV or JSON Lines");
        }
        if (content.isBlank()) {
            throw new IllegalArgumentException(file + " is empty; give labelled examples");
        }
        boolean isJson = file.toString().matches("(?is).*\\.(jsonl?|ndjson)")
                || content.stripLeading().startsWith("{\"");
        return isJson
                ? ofJson(Json.parseSequence(content, file.toString()), reading)
                : withHeader(delimited(file, content, reading), reading);
    }

    private static Sheet ofJson(List<JsonNode> records, Reading reading) {
        List<Line> lines = new ArrayList<>();
        if (records.stream().noneMatch(JsonNode::isObject)) {
            records.forEach(record -> lines.add(
                    new Line("record " + (lines.size() + 1), Json.items(record).toList())));
            return withHeader(lines, reading);
        }
        List<String> keys = records.stream()
                .limit(ROWS_LOOKED_AT)
                .flatMap(record -> Json.fields(record).stream())
                .map(Map.Entry::getKey)
                .distinct()
                .toList();
        records.forEach(record -> lines.add(new Line(
                "record " + (lines.size() + 1), keys.stream().map(record::path).toList())));
        return new Sheet(keys.stream().map(Sheet::normal).toList(), true, lines);
    }

    private static List<Line> delimited(Path file, String content, Reading reading) {
        Delimited.Layout layout = Delimited.layoutOf(content);
        int width = layout.width();
        if (width == 1) {
            throw new IllegalArgumentException(file
                    + " has one column; labelled data needs texts and labels, parted by commas, semicolons or tabs");
        }
        List<Line> lines = new ArrayList<>();
        for (Delimited.Row row : Delimited.rows(content, layout.separator(), Integer.MAX_VALUE, file)) {
            Line line = new Line(
                    "line " + row.line(),
                    row.cells().stream()
                            .<JsonNode>map(JsonNodeFactory.instance::textNode)
                            .toList());
            boolean isTitle = row.cells().stream().skip(1).allMatch(String::isBlank)
                    || (line.text(0).startsWith("#") && row.cells().size() != width);
            if (lines.isEmpty() && isTitle) {
                reading.drop("above the table", line.id());
            } else if (row.cells().stream().skip(width).anyMatch(cell -> !cell.isBlank())) {
                reading.drop("with more cells than the " + width + " of the others", line.id());
            } else {
                lines.add(new Line(
                        line.id(),
                        line.cells().subList(0, Math.min(width, line.cells().size()))));
            }
        }
        return lines;
    }

    private static Sheet withHeader(List<Line> lines, Reading reading) {
        int width = lines.stream().mapToInt(line -> line.cells().size()).max().orElse(0);
        Boolean given = reading.options.header();
        if (lines.isEmpty() || !(given != null ? given : beginsWithAHeader(lines, width, reading.options))) {
            return new Sheet(
                    IntStream.rangeClosed(1, width).mapToObj(String::valueOf).toList(), false, lines);
        }
        Line header = lines.get(0);
        List<Line> body = new ArrayList<>();
        for (Line line : lines.subList(1, lines.size())) {
            if (line.cells().equals(header.cells())) {
                reading.drop("repeating the header", line.id());
            } else {
                body.add(line);
            }
        }
        return new Sheet(
                IntStream.range(0, width)
                        .mapToObj(column -> normal(header.text(column)))
                        .toList(),
                true,
                body);
    }

    private static boolean beginsWithAHeader(List<Line> lines, int width, DataOptions options) {
        Line first = lines.get(0);
        List<String> cells = IntStream.range(0, width)
                .mapToObj(column -> normal(first.text(column)))
                .toList();
        // pandas numbers the columns that it has no names for.
        if (cells.equals(IntStream.range(0, width).mapToObj(String::valueOf).toList())) {
            return true;
        }
        if (IntStream.range(0, width).anyMatch(column -> first.number(column).isPresent())) {
            return false;
        }
        Sheet rest = new Sheet(cells, true, lines.subList(1, lines.size()));
        boolean isNamed = Stream.concat(options.textColumns().stream(), Stream.ofNullable(options.labelColumn()))
                .map(Sheet::normal)
                .anyMatch(cells::contains);
        IntPredicate recurs = column -> rest.values(column).map(Sheet::normal).anyMatch(cells.get(column)::equals);
        boolean isOddOneOut = IntStream.range(0, width)
                .anyMatch(column -> !cells.get(column).isEmpty()
                        && (rest.isNumeric(column) || (rest.holdsLabels(column) && !recurs.test(column))));
        boolean isShort = cells.stream()
                .allMatch(cell -> cell.length() <= 40 && cell.split("_", -1).length <= 3 && !cell.matches(".*[.!?]"));
        return isNamed || cells.stream().filter(Columns::isUsualName).count() >= 2 || (isOddOneOut && isShort);
    }

    static String normal(String name) {
        return name.replace('\u00a0', ' ').strip().toLowerCase(Locale.ROOT).replaceAll("[\\s-]+", "_");
    }

    /** The cells of a column that are not blank. */
    Stream<String> values(int column) {
        return lines.stream().map(line -> line.text(column)).filter(text -> !text.isEmpty());
    }

    /** A few cells such as "n/a" don't make it a column of text. */
    boolean isNumeric(int column) {
        return 2
                        * lines.stream()
                                .filter(line -> line.number(column).isPresent())
                                .count()
                > values(column).count();
    }

    boolean holdsLists(int column) {
        return lines.stream().anyMatch(line -> line.cell(column).isArray());
    }

    /** Whether it has a few short values, again and again. */
    boolean holdsLabels(int column) {
        Set<String> distinct = values(column).collect(Collectors.toSet());
        boolean areWords = distinct.stream().noneMatch(value -> value.contains(" "));
        return !distinct.isEmpty()
                && distinct.stream().allMatch(value -> value.length() <= (areWords ? 60 : 24))
                && distinct.size()
                        <= (areWords ? 2.0 / 3 : 1.0 / 4) * values(column).count();
    }
}
