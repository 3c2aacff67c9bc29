package dev.tensorgauge.report;

import dev.tensorgauge.internal.TextTable;
import dev.tensorgauge.internal.Units;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;

/** The report for a terminal: plain ASCII, within 100 columns. */
final class TextWriter {
    private static final int WIDTH = 100;
    private static final int WIDEST_CELL = 56;

    private final StringBuilder out = new StringBuilder();

    private TextWriter() {}

    static String write(Report report) {
        TextWriter writer = new TextWriter();
        List<ModelSection> sections = ModelSection.of(report);
        sections.forEach(writer::section);
        Summary summary = report.summary();
        if (summary != null && summary.deployment() != null) {
            writer.paragraph("", List.of(summary.deployment().memoryAdvice()));
        }
        if (summary != null && (sections.size() > 1 || summary.profile() != null)) {
            writer.summary(summary);
        }
        writer.paragraph("", report.environment().toString().lines().toList());
        return writer.out.toString().stripTrailing() + "\n";
    }

    static String write(ComparisonReport comparison) {
        TextWriter writer = new TextWriter();
        writer.paragraph("", List.of(comparison.headline()));
        if (!comparison.changes().isEmpty()) {
            writer.table(comparison.table(), 1);
        }
        writer.paragraph("", comparison.notes());
        writer.paragraph("! ", comparison.warnings());
        return writer.out.toString().stripTrailing() + "\n";
    }

    private void section(ModelSection section) {
        paragraph("", List.of(section.title()));
        section.tables().forEach(table -> table(table, 1));
        paragraph("", section.notes());
        paragraph("! ", section.problems());
        paragraph("", section.verdict());
    }

    /** Writes the columns from one on, and carries those that don't fit over into another block. */
    private void table(Table table, int from) {
        int to = table.headings().size();
        while (to > from + 1 && block(table, from, to).lines().anyMatch(line -> line.length() > WIDTH)) {
            to--;
        }
        out.append(from == 1 ? table.title() + "\n" : "")
                .append(block(table, from, to))
                .append('\n');
        if (to < table.headings().size()) {
            table(table, to);
        }
    }

    private static String block(Table table, int from, int to) {
        int[] columns =
                IntStream.concat(IntStream.of(0), IntStream.range(from, to)).toArray();
        TextTable text = new TextTable(
                Arrays.stream(columns).mapToObj(table.headings()::get).toArray(String[]::new));
        table.rows()
                .forEach(row -> text.add(Arrays.stream(columns)
                        .mapToObj(column -> shortened(Objects.toString(row.get(column), "-")))
                        .toArray(String[]::new)));
        return text.toString();
    }

    /** Keeps both ends of a long name, since paths differ at the end and variants come after them. */
    private static String shortened(String cell) {
        return cell.length() <= WIDEST_CELL
                ? cell
                : cell.substring(0, 12) + "..." + cell.substring(cell.length() - (WIDEST_CELL - 15));
    }

    private void summary(Summary summary) {
        out.append(summary.profile() == null ? "Summary" : "Summary of profile " + Units.printable(summary.profile()))
                .append(": " + summary.ok() + " ok, " + summary.failed() + " failed, " + summary.skipped()
                        + " skipped\n");
        TextTable table = new TextTable("model", "best precision", "score", "mean latency");
        for (Summary.Advice advice : summary.models()) {
            table.add(
                    shortened(advice.model()),
                    advice.bestPrecision(),
                    advice.score() == null ? null : Units.format("%.0f", advice.score()),
                    advice.meanLatencyMs() == null ? null : Units.millis(advice.meanLatencyMs()));
        }
        out.append(table).append('\n');
    }

    private void paragraph(String bullet, List<String> lines) {
        for (String line : lines) {
            String rest = bullet + Units.printable(line);
            while (rest.length() > WIDTH) {
                int space = rest.lastIndexOf(' ', WIDTH);
                int cut = space > 2 ? space : WIDTH;
                out.append(rest, 0, cut).append('\n');
                rest = "  " + rest.substring(cut).stripLeading();
            }
            out.append(rest).append('\n');
        }
        out.append(lines.isEmpty() ? "" : "\n");
    }
}
