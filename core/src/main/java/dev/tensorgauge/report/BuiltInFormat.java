package dev.tensorgauge.report;

import java.util.List;
import java.util.function.Function;

/** The formats that core writes. */
enum BuiltInFormat {
    TEXT,
    JSON;

    ReportWriter writer() {
        return switch (this) {
            case TEXT -> new Writer("text", List.of(".txt"), TextWriter::write, TextWriter::write);
            case JSON ->
                new Writer(
                        "json",
                        List.of(".json"),
                        report -> report.toJson() + "\n",
                        comparison -> comparison.toJson() + "\n");
        };
    }

    private record Writer(
            String name,
            List<String> extensions,
            Function<Report, String> body,
            Function<ComparisonReport, String> comparisonBody)
            implements ReportWriter {
        @Override
        public String write(ComparisonReport comparison) {
            return comparisonBody.apply(comparison);
        }

        @Override
        public String write(Report report) {
            return body.apply(report);
        }
    }
}
