package dev.tensorgauge.run;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One column of a table as spreadsheets save it: RFC 4180 quoting, any usual separator, and title rows above the
 * header.
 */
final class Csv {
    private static final List<Character> SEPARATORS = List.of(',', ';', '\t', '|');
    private static final int HEADER_WITHIN = 10;

    private Csv() {}

    static List<String> column(String content, List<String> wanted, boolean anyLoneColumn, Path file) {
        // The right separator is the one that uncovers the header, into the most columns.
        char separator = 0;
        int headerRow = 0;
        int width = 0;
        for (char candidate : SEPARATORS) {
            List<List<String>> top = rows(content, candidate, HEADER_WITHIN, null);
            for (int row = 0; row < top.size(); row++) {
                if (Texts.indexOf(wanted, top.get(row)) >= 0) {
                    if (top.get(row).size() > width) {
                        separator = candidate;
                        headerRow = row;
                        width = top.get(row).size();
                    }
                    break;
                }
            }
        }
        if (width == 0) {
            return withoutKnownHeader(content, wanted, anyLoneColumn, file);
        }
        // With one column there is nothing to separate, and a comma in a text is just a comma.
        List<List<String>> rows = rows(content, width == 1 ? '\0' : separator, Integer.MAX_VALUE, file);
        int column = Texts.indexOf(wanted, rows.get(headerRow));
        List<String> texts = new ArrayList<>();
        for (int index = headerRow + 1; index < rows.size(); index++) {
            List<String> row = rows.get(index);
            if (row.stream().skip(width).anyMatch(cell -> !cell.isBlank())) {
                throw new IllegalArgumentException(file + " row " + (index + 1) + " has " + row.size() + " cells under "
                        + width + " headings; put quotes around a text that holds the separator");
            }
            if (column < row.size() && !row.equals(rows.get(headerRow))) {
                texts.add(row.get(column));
            }
        }
        return texts;
    }

    private static List<String> withoutKnownHeader(
            String content, List<String> wanted, boolean anyLoneColumn, Path file) {
        List<String> first = SEPARATORS.stream()
                .map(separator -> rows(content, separator, 1, null))
                .flatMap(List::stream)
                .max(Comparator.comparingInt(List::size))
                .orElse(List.of());
        if (first.isEmpty()) {
            return List.of();
        }
        if (first.size() == 1 && anyLoneColumn) {
            throw new IllegalArgumentException(
                    file
                            + " has one column, and its first row may be a heading or a text; name the column, or add a heading 'text'");
        }
        throw Texts.noSuchColumn(file.toString(), first, wanted);
    }

    /** Splits up to {@code most} rows that aren't blank. With a file to name, a quote left open is an error. */
    private static List<List<String>> rows(String content, char separator, int most, @Nullable Path file) {
        List<List<String>> rows = new ArrayList<>();
        List<String> row = new ArrayList<>();
        StringBuilder cell = new StringBuilder();
        boolean quoted = false;
        for (int i = 0; i <= content.length() && rows.size() < most; i++) {
            char c = i < content.length() ? content.charAt(i) : '\n';
            if (quoted) {
                boolean doubled = c == '"' && content.startsWith("\"", i + 1);
                i += doubled ? 1 : 0;
                quoted = c != '"' || doubled;
                if (quoted) {
                    cell.append(c);
                }
            } else if (c == '"' && cell.toString().isBlank()) {
                quoted = true;
                cell.setLength(0);
            } else if (c == separator || c == '\n' || c == '\r') {
                row.add(cell.toString());
                cell.setLength(0);
                if (c != separator) {
                    if (!row.stream().allMatch(String::isBlank)) {
                        rows.add(row);
                    }
                    row = new ArrayList<>();
                }
            } else {
                cell.append(c);
            }
        }
        if (quoted && file != null) {
            throw new IllegalArgumentException(file + " row " + (rows.size() + 1)
                    + " opens a quote that never closes; check that the file is whole");
        }
        return rows;
    }
}
