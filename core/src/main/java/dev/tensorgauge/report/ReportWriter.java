package dev.tensorgauge.report;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.ServiceLoader;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One output format. Add your own through {@link ServiceLoader}. */
public interface ReportWriter {
    /** The format's name, in lower case. */
    String name();

    /** How the names of its files end, such as ".json", in lower case. */
    List<String> extensions();

    String write(Report report);

    /** Writes a comparison, if the format has a form for one. */
    default String write(ComparisonReport comparison) {
        throw new IllegalArgumentException(
                "a comparison can't be written as " + name() + "; use text, json, html, markdown or csv");
    }

    /** Writes a training run, if the format has a form for one. */
    default String write(TrainingReport training) {
        throw new IllegalArgumentException("a training run can't be written as " + name() + "; use text, json or html");
    }

    static List<ReportWriter> all() {
        return Stream.concat(
                        Arrays.stream(BuiltInFormat.values()).map(BuiltInFormat::writer),
                        ServiceLoader.load(ReportWriter.class).stream().map(ServiceLoader.Provider::get))
                .toList();
    }

    /** The writer with this name or extension, in any letter case. */
    static ReportWriter named(String format) {
        String name = format.strip().toLowerCase(Locale.ROOT);
        return all().stream()
                .filter(writer ->
                        writer.name().equals(name) || writer.extensions().contains("." + name))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("unknown format '" + format + "'; use one of "
                        + all().stream().map(ReportWriter::name).collect(Collectors.joining(", "))));
    }

    /** The writer whose extension matches most of the file's name. */
    static ReportWriter forFile(Path file) {
        String name = String.valueOf(file.getFileName()).toLowerCase(Locale.ROOT);
        ToIntFunction<ReportWriter> matched = writer -> writer.extensions().stream()
                .filter(name::endsWith)
                .mapToInt(String::length)
                .max()
                .orElse(0);
        return all().stream()
                .filter(writer -> matched.applyAsInt(writer) > 0)
                .max(Comparator.comparingInt(matched))
                .orElseThrow(() ->
                        new IllegalArgumentException("can't tell a format from the name " + file + "; end it in one of "
                                + all().stream()
                                        .flatMap(writer -> writer.extensions().stream())
                                        .collect(Collectors.joining(" "))));
    }
}
