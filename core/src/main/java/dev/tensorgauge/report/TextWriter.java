package dev.tensorgauge.report;

import static java.util.stream.Collectors.joining;

import dev.tensorgauge.internal.TextTable;
import dev.tensorgauge.internal.Units;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The report for a terminal: plain ASCII, within 100 columns. */
final class TextWriter {
    private static final int WIDTH = 100;
    private static final int WIDEST_CELL = 56;

    private final StringBuilder out = new StringBuilder();

    private TextWriter() {}

    /** The answer, one table, and what a reader must know before trusting them. */
    static String write(Report report) {
        TextWriter writer = new TextWriter();
        Overview overview = new Overview(report);
        Table table = writer.open(overview);
        List<String> notes = new ArrayList<>(overview.notes());
        notes.addAll(table.hasDoubts() ? new ModelSection("", report.results(), null).starNote() : List.of());
        notes.addAll(overview.budgetReasons());
        writer.lines("", notes);
        writer.lines("! ", overview.ofEachModel(ModelSection::problems));
        writer.out.append('\n');
        writer.lines("", report.environment().toString().lines().toList());
        writer.lines("", List.of("Every figure is in the formats details, html and json."));
        return writer.out.toString();
    }

    /** The same opening, and then every table of every model. */
    static String writeDetails(Report report) {
        TextWriter writer = new TextWriter();
        Overview overview = new Overview(report);
        writer.open(overview);
        writer.lines("", overview.notes());
        writer.out.append('\n');
        overview.sections().forEach(writer::section);
        Summary summary = report.summary();
        if (summary != null && (overview.sections().size() > 1 || summary.profile() != null)) {
            writer.summary(summary);
        }
        writer.paragraph("", report.environment().toString().lines().toList());
        return writer.out.toString().stripTrailing() + "\n";
    }

    /** Returns the table, which gives up its spare columns until it fits. */
    private Table open(Overview overview) {
        paragraph("", overview.answer());
        lines("", List.of(overview.title()));
        Table table = overview.table();
        for (int spared = 0;
                spared <= Overview.SPARE_COLUMNS.size()
                        && !fits(table, 1, table.headings().size());
                spared++) {
            table = overview.narrowTable(Overview.SPARE_COLUMNS.subList(0, spared));
        }
        if (!table.rows().isEmpty()) {
            columns(table, 1);
            out.setLength(out.length() - 1);
        }
        return table;
    }

    static String write(ComparisonReport comparison) {
        TextWriter writer = new TextWriter();
        writer.paragraph("", List.of(comparison.headline()));
        if (!comparison.changes().isEmpty()) {
            writer.table(comparison.table());
        }
        writer.paragraph("", comparison.notes());
        writer.paragraph("! ", comparison.warnings());
        return writer.out.toString().stripTrailing() + "\n";
    }

    /** An answer, one table, and notes. */
    static String write(List<String> answer, Table table, List<String> notes) {
        TextWriter writer = new TextWriter();
        writer.paragraph("", answer);
        if (!table.rows().isEmpty()) {
            writer.table(table);
        }
        writer.paragraph("", notes);
        return writer.out.toString().stripTrailing() + "\n";
    }

    private void section(ModelSection section) {
        paragraph("", List.of(section.title()));
        section.tables().forEach(this::table);
        paragraph("", section.notes());
        paragraph("! ", section.problems());
        paragraph("", section.verdict());
    }

    private void table(Table table) {
        lines("", List.of(table.title()));
        if (!table.holdsProse()) {
            columns(table, 1);
            return;
        }
        for (List<@Nullable String> row : table.rows()) {
            lines("", List.of(row.get(0) + ": " + row.get(1)));
            lines(
                    "  ",
                    List.of(IntStream.range(2, row.size())
                            .mapToObj(column -> table.headings().get(column) + ": " + row.get(column))
                            .collect(joining("; "))));
        }
        out.append('\n');
    }

    /** Writes the columns from one on, and carries those that don't fit over into another block. */
    private void columns(Table table, int from) {
        int to = table.headings().size();
        while (to > from + 1 && !fits(table, from, to)) {
            to--;
        }
        out.append(block(table, from, to)).append('\n');
        if (to < table.headings().size()) {
            columns(table, to);
        }
    }

    private static boolean fits(Table table, int from, int to) {
        return block(table, from, to).lines().allMatch(line -> line.length() <= WIDTH);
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
        lines(bullet, lines);
        out.append(lines.isEmpty() ? "" : "\n");
    }

    private void lines(String bullet, List<String> lines) {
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
    }
}
