package dev.tensorgauge.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import dev.tensorgauge.Benchmark;
import dev.tensorgauge.FakeClock;
import dev.tensorgauge.LabelledData;
import dev.tensorgauge.model.Example;
import dev.tensorgauge.model.Model;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.HistogramLogReader;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVRecord;
import org.commonmark.Extension;
import org.commonmark.ext.autolink.AutolinkExtension;
import org.commonmark.ext.gfm.tables.TablesExtension;
import org.commonmark.parser.Parser;
import org.commonmark.renderer.html.HtmlRenderer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each format in a real reader of it. */
class FormatsTest {
    private static final Report REPORT = Reports.sweep(Reports.HOSTILE);
    private static final ObjectMapper JSON = new ObjectMapper();

    @ParameterizedTest
    @CsvSource({
        "a.HTML, HTML, <!doctype",
        "a.Md, Markdown, ###",
        "a.CSV, csv, model",
        "a.JMH.json, jmh, primaryMetric",
        "a.github.json, GitHub, \"unit\"",
        "a.hlog, HLOG, StartTimestamp",
        "a.json, Json, format_version"
    })
    void aFormatIsChosenByExtensionOrNameInAnyCase(String file, String name, String mark, @TempDir Path folder)
            throws IOException {
        REPORT.save(folder.resolve(file));
        assertThat(Files.readString(folder.resolve(file)))
                .contains(mark)
                .isEqualTo(REPORT.format(name))
                .isEqualTo(Report.fromJson(REPORT.toJson()).format(name));
    }

    @Test
    void csvHoldsExactFiguresAndNoFormula() throws IOException {
        String csv = REPORT.format("csv");
        assertThat(csv).startsWith("\uFEFF");
        List<CSVRecord> rows = CSVFormat.RFC4180
                .builder()
                .setHeader()
                .get()
                .parse(new StringReader(csv.substring(1)))
                .getRecords();
        assertThat(rows).hasSize(6);
        assertThat(rows.get(0).get("model")).isEqualTo("'" + Reports.HOSTILE.replace(";=", ";'="));
        assertThat(rows.get(0).toMap())
                .containsEntry("latency_ms_mean", "50.5")
                .containsEntry("memory_weights_bytes", "83886080")
                .containsEntry("tokens_per_sec", "");
        assertThat(rows.get(1).toMap()).containsEntry("status", "failed").containsEntry("latency_ms_p50", "");
        assertThat(Reports.comparison().format("csv")).contains("slower");
    }

    @ParameterizedTest
    @ValueSource(strings = {Reports.HOSTILE, "- [x] a_b_c `d` ~~e~~ $f$ &amp; ![g](h) \\", "1. # a@example.com #"})
    void markdownKeepsNamesAsText(String name) {
        List<Extension> github = List.of(TablesExtension.create(), AutolinkExtension.create());
        String html = HtmlRenderer.builder()
                .extensions(github)
                .build()
                .render(Parser.builder()
                        .extensions(github)
                        .build()
                        .parse(Reports.sweep(name).format("markdown")));
        String text = name.replace("&", "&amp;")
                .replace("<", "&lt;")
                .replace(">", "&gt;")
                .replace("\"", "&quot;");
        assertThat(html).doesNotContain("<img", "<a ", "<em>", "<code>", "<ol>", "@octocat", " #1");
        assertThat(html.replace("<!---->", ""))
                .contains("<h3>" + text + " (fp32 / int8)</h3>", "<td align=\"right\">50.5 ms</td>");
    }

    @Test
    void theHistogramLogReadsBack() {
        try (HistogramLogReader log = new HistogramLogReader(
                new ByteArrayInputStream(REPORT.format("hlog").getBytes(UTF_8)))) {
            List<Histogram> rows = Stream.generate(() -> (Histogram) log.nextIntervalHistogram())
                    .takeWhile(Objects::nonNull)
                    .toList();
            assertThat(rows).hasSize(4).allMatch(row -> row.getTotalCount() == 400);
            assertThat(rows.get(1).getTag()).endsWith("fp32_batch_8");
            assertThat(rows.get(1).getValueAtPercentile(90)).isCloseTo(720_000_000, withinPercentage(0.1));
            assertThat(rows.get(0).getEndTimeStamp() - rows.get(0).getStartTimeStamp())
                    .isEqualTo(20_200);
        }
    }

    /** The action reads a list of name, unit and a numeric value, with range and extra as optional strings. */
    @Test
    void theGithubActionGetsOnlyFiguresWhereLessIsBetter() throws IOException {
        JsonNode entries = JSON.readTree(Reports.sweep("m").format("github"));
        assertThat(entries)
                .hasSize(8)
                .allMatch(entry -> entry.get("value").isNumber()
                        && entry.get("unit").asText().equals("ms"));
        assertThat(entries.get(0).get("name").asText()).isEqualTo("m fp32 batch 1 p50");
        assertThat(entries.get(0).get("value").asDouble()).isEqualTo(50.5);
        assertThat(entries.get(0).get("range").asText()).startsWith("\u00b1 ");
    }

    @Test
    void theTerminalTableFitsAndIsPlainAscii() {
        String text = Reports.sweep("some/long/path".repeat(12)).toString().replace("\u00fc", "u");
        assertThat(text.lines()).allMatch(line -> line.length() <= 100 && line.matches("[ -~]*"));
    }

    @Test
    void reportsMatchThePublishedSchemaWhichNamesEveryField() throws IOException {
        ObjectNode schema = (ObjectNode) JSON.readTree(Report.class.getResourceAsStream("report.schema.json"));
        schema.findParents("properties").forEach(object -> ((ObjectNode) object).put("additionalProperties", false));
        schema.get("$defs").forEach(object -> ((ObjectNode) object).put("additionalProperties", false));
        var validator = SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12)
                .getSchema(schema);
        FakeClock clock = new FakeClock();
        Model streaming = Model.ofStreaming(
                "s",
                shape -> shape,
                (prompt, count, sink) -> IntStream.range(0, count).forEach(token -> {
                    clock.advanceMillis(1);
                    sink.token();
                }));
        List<Report> reports = List.of(
                REPORT,
                Benchmark.of(streaming.onDevice(() -> "device"))
                        .clock(clock)
                        .generate(3)
                        .sequenceLengths(4)
                        .warmup(1)
                        .iterations(3)
                        .run(),
                Benchmark.of(Model.ofClassifier("right", text -> text), Model.ofClassifier("wrong", text -> "a"))
                        .data(LabelledData.of(List.of(Example.ofText("a", "a"), Example.ofText("b", "b"))))
                        .warmup(0)
                        .iterations(1)
                        .run(),
                Benchmark.of(Model.ofTexts("t", texts -> clock.advanceMillis(1)))
                        .clock(clock)
                        .texts(List.of("a"))
                        .warmup(1)
                        .budget("p50<9ms")
                        .callers(1)
                        .search());
        for (Report report : reports) {
            assertThat(validator.validate(JSON.readTree(report.toJson()))).isEmpty();
        }
        assertThat(validator.validate(JSON.readTree(REPORT.toJson().replace("\"ok\",", "\"fine\","))))
                .isNotEmpty();
    }

    /** CI opens what this leaves in target/pages in Chromium. */
    @Test
    void pagesPutTheVerdictFirstAndKeepNamesAsText() throws IOException {
        Path pages = Path.of("target/pages");
        REPORT.save(pages.resolve("run.html"));
        Reports.comparison().save(pages.resolve("comparison.html"));
        Reports.training().save(pages.resolve("training.html"));
        TrainingRuns.of(Reports.training().snapshot(), Reports.training().snapshot())
                .save(pages.resolve("runs.html"));
        for (String page : List.of("run", "comparison", "training", "runs")) {
            assertThat(Files.readString(pages.resolve(page + ".html")))
                    .contains("&lt;/script&gt;&lt;img", "Leon Sorokin", "Permission is hereby granted")
                    .doesNotContain("<img", " src=\"", "@import");
        }
        assertThat(REPORT.format("html"))
                .containsSubsequence(
                        "None fits p95&lt;60ms",
                        "Warnings",
                        "Latency by percentile",
                        "Throughput by batch size",
                        "Warm-up",
                        "Speed, size and accuracy",
                        "Load phases",
                        "Time by role",
                        "Time by layer",
                        "Memory",
                        "Environment");
    }

    @Test
    void aChartEndsWhereItsCallsAreTooFew() {
        Chart percentiles = new Charts(REPORT.results().subList(0, 1)).all().get(0);
        double[] millis = percentiles.series().get(0).y();
        // NumPy's percentiles 0 and 99 of 1 to 100 taken four times; p99.5 would need 598 calls.
        assertThat(millis[0]).isEqualTo(1);
        assertThat(millis[millis.length - 1]).isCloseTo(99.01, within(1e-9));
    }

    @ParameterizedTest
    @ValueSource(strings = {"de-DE", "tr-TR", "ar-EG"})
    void noLocaleChangesAnyFormat(String locale) {
        ComparisonReport comparison = Reports.comparison();
        TrainingReport training = Reports.training();
        Supplier<List<String>> all = () -> Stream.concat(
                        ReportWriter.all().stream()
                                .map(writer -> REPORT.format(writer.name().toUpperCase(Locale.ROOT))),
                        Stream.of("text", "html")
                                .flatMap(format -> Stream.of(comparison.format(format), training.format(format))))
                .toList();
        List<String> expected = all.get();
        Locale before = Locale.getDefault();
        Locale.setDefault(Locale.forLanguageTag(locale));
        try {
            assertThat(all.get()).isEqualTo(expected);
            assertThat(Reports.sweep("m").summary())
                    .usingRecursiveComparison()
                    .ignoringFields("models.model")
                    .isEqualTo(REPORT.summary());
        } finally {
            Locale.setDefault(before);
        }
    }
}
