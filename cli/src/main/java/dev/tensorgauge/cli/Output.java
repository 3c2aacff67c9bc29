package dev.tensorgauge.cli;

import dev.tensorgauge.internal.TextFiles;
import dev.tensorgauge.report.ComparisonReport;
import dev.tensorgauge.report.Report;
import dev.tensorgauge.report.ReportWriter;
import dev.tensorgauge.report.TrainingReport;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where a result goes, and in which format. */
final class Output {
    @Option(
            names = {"-f", "--format"},
            paramLabel = "FORMAT",
            description =
                    "text, details (every table), json, html, markdown, csv, jmh, github or hlog. By default, what the file's name says, or else text.")
    @Nullable
    String format;

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FILE",
            description = "Write to this file; standard output then gets the table.")
    @Nullable
    Path file;

    /** Refuses an unknown format or a file that can't be written now, before a long run rather than after it. */
    ReportWriter check() {
        ReportWriter writer = writer();
        if (file != null) {
            TextFiles.requireWritable(file);
        }
        return writer;
    }

    ReportWriter writer() {
        return format != null
                ? ReportWriter.named(format)
                : file == null ? ReportWriter.named("text") : ReportWriter.forFile(file);
    }

    void write(Report report) {
        emit(writer().write(report), report::toString);
    }

    void write(TrainingReport training) {
        emit(writer().write(training), training::toString);
    }

    /** Writes a comparison, and returns the gate's exit code. */
    int write(ComparisonReport comparison) {
        emit(writer().write(comparison), comparison::toString);
        return comparison.hasRegression() ? Main.GATE_FAILED : comparison.isUndecided() ? Main.UNDECIDED : Main.DONE;
    }

    ReportWriter checkForComparison() {
        ReportWriter writer = check();
        // Any comparison shows whether the format can take one.
        writer.write(new ComparisonReport("", "", 0, "", List.of(), List.of()));
        return writer;
    }

    void emit(String formatted, Supplier<String> table) {
        if (file == null) {
            print(formatted);
            return;
        }
        try {
            TextFiles.write(file, formatted);
        } catch (IOException e) {
            // The run's results must not be lost with the file.
            print(formatted);
            throw new UncheckedIOException(
                    "could not write " + file + " (" + e.getMessage() + "), so the result went to standard output", e);
        }
        if (Files.isRegularFile(file)) {
            print(table.get());
        }
    }

    /** Always in UTF-8, which JSON and HTML must be whatever the locale. */
    static void print(String text) {
        System.out.writeBytes(text.getBytes(StandardCharsets.UTF_8));
        if (System.out.checkError()) {
            throw new IllegalStateException("could not write to standard output");
        }
    }
}
