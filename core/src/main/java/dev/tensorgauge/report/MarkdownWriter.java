package dev.tensorgauge.report;

import static java.util.stream.Collectors.joining;

import dev.tensorgauge.internal.Units;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** GitHub's Markdown, for a pull request: the verdict, the warnings and the main table, with the rest folded away. */
final class MarkdownWriter {
    private static final Pattern MARKUP = Pattern.compile("[\\\\`*_\\[\\]<>|&~$]|^[-+=#]|(?<=^\\d{1,9})[.)](?= |$)|#$");

    private final StringBuilder out = new StringBuilder();

    private MarkdownWriter() {}

    static String write(Report report) {
        MarkdownWriter writer = new MarkdownWriter();
        Overview overview = new Overview(report);
        writer.block("### ", overview.title());
        overview.answer().forEach(line -> writer.block("", line));
        writer.list("**Warning:** ", overview.ofEachModel(ModelSection::problems));
        writer.table(overview.table());
        writer.list(
                "",
                Stream.concat(overview.notes().stream(), overview.ofEachModel(ModelSection::notes).stream())
                        .toList());
        overview.sections()
                .forEach(section -> writer.section(section, overview.sections().size() > 1));
        report.provenance().facts().forEach((name, value) -> writer.block("", name + ": " + value));
        writer.block("", report.environment().toString().replace("\n", "; "));
        return writer.out.toString().stripTrailing() + "\n";
    }

    static String write(ComparisonReport comparison) {
        MarkdownWriter writer = new MarkdownWriter();
        writer.block("### ", comparison.headline());
        writer.list("**Warning:** ", comparison.warnings());
        writer.table(comparison.table());
        writer.list("", comparison.notes());
        return writer.out.toString().stripTrailing() + "\n";
    }

    static String write(String title, List<String> answer, Table table, List<String> notes) {
        MarkdownWriter writer = new MarkdownWriter();
        writer.block("### ", title);
        writer.list("", answer);
        writer.table(table);
        notes.forEach(note -> writer.block("", note));
        return writer.out.toString().stripTrailing() + "\n";
    }

    private void section(ModelSection section, boolean amongOthers) {
        List<Table> tables = section.tables();
        if (!tables.isEmpty()) {
            out.append("<details><summary>More figures</summary>\n\n");
            if (amongOthers) {
                block("### ", section.title());
            }
            section.verdict().stream().skip(amongOthers ? 0 : 1).forEach(line -> block("", line));
            for (Table table : tables) {
                block("#### ", table.title());
                table(table);
            }
            out.append("</details>\n\n");
        }
    }

    private void block(String mark, String text) {
        out.append(mark).append(escape(text)).append("\n\n");
    }

    private void list(String mark, List<String> lines) {
        lines.forEach(line -> out.append("- ").append(mark).append(escape(line)).append('\n'));
        out.append(lines.isEmpty() ? "" : "\n");
    }

    private void table(Table table) {
        if (!table.rows().isEmpty()) {
            line(table.headings().stream());
            out.append("|:--")
                    .append("|--:".repeat(table.headings().size() - 1))
                    .append("|\n");
            table.rows().forEach(row -> line(row.stream().map(cell -> Objects.toString(cell, "-"))));
            out.append('\n');
        }
    }

    private void line(Stream<String> cells) {
        out.append(cells.map(MarkdownWriter::escape).collect(joining(" | ", "| ", " |\n")));
    }

    /** No backslash stops GitHub from notifying an @name, linking a #1 or an address, or drawing an :emoji:, but a comment inside one does. */
    private static String escape(String text) {
        return MARKUP.matcher(Units.printable(text).strip())
                .replaceAll("\\\\$0")
                .replaceAll("(?i)[@#](?=\\w)|:(?=//|[a-z\\\\_+-]+:)|www(?=\\.)", "$0<!---->");
    }
}
