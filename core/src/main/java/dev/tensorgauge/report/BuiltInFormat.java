package dev.tensorgauge.report;

import java.util.List;
import java.util.Locale;

/** The formats that core writes.  */
enum BuiltInFormat {
    TEXT(".txt"),
    DETAILS(".details.txt"),
    JSON(".json"),
    HTML(".html", ".htm"),
    MARKDOWN(".md", ".markdown"),
    CSV(".csv"),
    JMH(".jmh.json"),
    GITHUB(".github.json"),
    HLOG(".hlog");

    @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
    private final List<String> extensions;

    BuiltInFormat(String... extensions) {
        this.extensions = List.of(extensions);
    }

    ReportWriter writer() {
        return new Writer(this);
    }

    private record Writer(BuiltInFormat format) implements ReportWriter {
        @Override
        public String name() {
            return format.name().toLowerCase(Locale.ROOT);
        }

        @Override
        public List<String> extensions() {
            return format.extensions;
        }

        @Override
        public String write(Report report) {
            return switch (format) {
                case TEXT -> TextWriter.write(report);
                case DETAILS -> TextWriter.writeDetails(report);
                case JSON -> report.toJson() + "\n";
                case HTML -> ReportPage.write(report);
                case MARKDOWN -> MarkdownWriter.write(report);
                case CSV -> CsvWriter.write(report);
                case JMH -> JmhWriter.write(report);
                case GITHUB -> GithubActionWriter.write(report);
                case HLOG -> HistogramLog.write(report);
            };
        }

        @Override
        public String write(ComparisonReport comparison) {
            return switch (format) {
                case TEXT, DETAILS -> TextWriter.write(comparison);
                case JSON -> comparison.toJson() + "\n";
                case HTML -> ComparisonPage.write(comparison);
                case MARKDOWN -> MarkdownWriter.write(comparison);
                case CSV -> CsvWriter.write(comparison);
                default -> ReportWriter.super.write(comparison);
            };
        }

        @Override
        public String write(TrainingReport training) {
            return switch (format) {
                case TEXT, DETAILS -> training.toString();
                case JSON -> training.snapshot().toJson() + "\n";
                case HTML -> TrainingPage.write(training.snapshot());
                default -> ReportWriter.super.write(training);
            };
        }
    }
}
