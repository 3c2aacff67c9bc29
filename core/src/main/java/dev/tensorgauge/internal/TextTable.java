package dev.tensorgauge.internal;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Aligns rows of text: the first column to the left and the rest to the right. */
public final class TextTable {
    private final List<List<String>> rows = new ArrayList<>();

    public TextTable(String... headings) {
        rows.add(List.of(headings));
    }

    /** Adds a row, where null stands for what was not measured. A column of nulls alone is left out. */
    public void add(@Nullable String... cells) {
        rows.add(Arrays.stream(cells)
                .map(cell -> cell == null ? "-" : Units.printable(cell))
                .toList());
    }

    /** The aligned lines, or nothing if no row was added. */
    @Override
    public String toString() {
        if (rows.size() == 1) {
            return "";
        }
        List<StringBuilder> lines =
                rows.stream().map(row -> new StringBuilder()).toList();
        for (int column = 0; column < rows.get(0).size(); column++) {
            int index = column;
            List<String> cells = rows.stream().map(row -> row.get(index)).toList();
            if (cells.stream().skip(1).allMatch("-"::equals)) {
                continue;
            }
            int width = cells.stream().mapToInt(String::length).max().orElseThrow();
            for (int row = 0; row < cells.size(); row++) {
                String padding = " ".repeat(width - cells.get(row).length());
                lines.get(row).append(column == 0 ? cells.get(row) + padding : "  " + padding + cells.get(row));
            }
        }
        return lines.stream()
                .map(line -> line.toString().stripTrailing() + "\n")
                .collect(Collectors.joining());
    }
}
