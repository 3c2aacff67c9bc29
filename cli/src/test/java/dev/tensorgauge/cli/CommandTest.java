package dev.tensorgauge.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tensorgauge.engine.kit.Tiny;
import dev.tensorgauge.internal.Json;
import dev.tensorgauge.report.Report;
import dev.tensorgauge.report.Result;
import dev.tensorgauge.report.Summary;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CommandTest {
    private static final String BRIEFLY = " --warmup 1 --iterations 3 --seq-lengths 8";

    @TempDir
    Path folder;

    @Test
    void benchWritesTheFixedFields() {
        JsonNode report = Run.of("bench tiny:bert --precisions FP32, Int8 --threads 1 --accuracy -f JSON" + BRIEFLY)
                .expect(0)
                .json();
        assertThat(Json.items(report.path("results"))
                        .map(row -> row.path("precision").asText() + " " + row.path("batch_size")))
                .containsExactly("fp32 1", "fp32 8", "fp32 32", "int8 1", "int8 8", "int8 32");
        assertThat(report.path("format_version").asInt()).isEqualTo(1);
        assertThat(report.path("ci_fail").isBoolean()).isTrue();
        for (String field :
                ("threads sequence_length iterations latency_ms/p50 latency_ms/p95 latency_ms/p99 latency_ms/mean latency_ms/min latency_ms/max latency_ms/std"
                                + " throughput_samples_per_sec tokens_per_sec load/total_ms load/mmap_ms load/materialize_ms memory/weights_bytes"
                                + " accuracy/mse accuracy/rmse accuracy/cosine_similarity accuracy/max_error accuracy/accuracy_retained accuracy/samples")
                        .split(" ", -1)) {
            assertThat(report.at("/results/3/" + field).doubleValue()).as(field).isPositive();
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "bench --batch-sizes 0|batch size is 0",
                "bench --batch-sizes 1,x|'x'",
                "bench --iterations 0|iterations is 0",
                "bench --iterations many|many",
                "bench --seq-lengths 128,1024|sequence length 1024 is over the 512 positions of minilm-l6; use 512 or less",
                "bench --precisions int3|unknown precision 'int3'",
                "bench --backend tpu|backend 'tpu'",
                "bench --generate 4|does not generate",
                "bench --budget p99|budget 'p99'",
                "bench -f yaml|unknown format 'yaml'",
                "bench -o /dev/null/report.json|can't write",
                "bench --texts nowhere.txt|does not exist",
                "bench --batchsizes 1|did you mean --batch-sizes",
                "bench --search|needs a budget",
                "bench ./no/such/folder|no such folder",
                "bench tiny:bert tiny:gpt2 --name one|give each model a name of its own",
                "bench --param efSearch|write it like efSearch=16,64",
                "bench --param efSearch=16|takes no parameters",
                "gate tiny:bert --figures speed|no figure 'speed'",
                "bnech|did you mean",
                "suite tiny:bert --profile fast|unknown profile",
                "infer tiny:bert|--ids or --text",
                "infer tiny:bert --ids 5,131|token id 131",
                "infer tiny:gpt2 --text hello|no tokenizer.json",
                "compare a.json b.json|a.json does not exist",
                "gate tiny:bert --threshold 5|such as 5%"
            })
    void badInputGetsOneLineAndExitCode2(String line, String message) {
        Run run = Run.of(line).expect(2);
        assertThat(run.err().lines()).singleElement().asString().contains(message);
        assertThat(run.out()).isEmpty();
    }

    @Test
    void aStackTraceOnlyWhenAskedFor() {
        assertThat(Run.of("bench --batch-sizes 0 --verbose").err()).contains("\tat ");
    }

    @Test
    void inferPrintsTransformersOutput() throws IOException {
        String ids = Tiny.expected("gpt2", "/ids/1", JsonNode.class).toString();
        JsonNode result =
                Run.of("infer tiny:gpt2 --generate 32 --ids " + ids).expect(0).json();
        assertThat(Tiny.relativeError(
                        new ObjectMapper().treeToValue(result.path("output"), float[].class),
                        Tiny.expected("gpt2", "/outputs/1", double[].class)))
                .isLessThan(2e-5);
        assertThat(result.path("tokens")).isEqualTo(Tiny.expected("gpt2", "/greedy/1", JsonNode.class));
    }

    @ParameterizedTest
    @ValueSource(strings = {"int8", "int4"})
    void divergenceAndPerplexityAgreeWithPyTorch(String precision) {
        JsonNode accuracy = Run.of(
                        "bench tiny:llama3 --batch-sizes 1 --accuracy -f json --precisions " + precision + BRIEFLY)
                .expect(0)
                .json()
                .at("/results/0/accuracy");
        Map.of(
                        "kl",
                        "kl_divergence",
                        "top1",
                        "top1_agreement",
                        "perplexity",
                        "perplexity",
                        "perplexity_ratio",
                        "perplexity_ratio")
                .forEach((theirs, ours) -> assertThat(accuracy.path(ours).doubleValue())
                        .as(ours)
                        .isCloseTo(
                                Tiny.expected("llama3", "/losses/" + precision + "/" + theirs, Double.class),
                                withinPercentage(0.01)));
    }

    @Test
    void textsAreReplayedAtTheirRealLengths() throws IOException {
        Path texts = Files.writeString(
                folder.resolve("my texts.csv"),
                "id;body\n1;the\n2;the the the\n3;" + "the ".repeat(30) + "\n4;the the\n");
        JsonNode row = Run.of("bench tiny:bert --batch-sizes 2 --texts {} --text-column body -f json" + BRIEFLY, texts)
                .expect(0)
                .json()
                .at("/results/0");
        assertThat(row.at("/replay/mean_tokens").doubleValue()).isEqualTo((1 + 3 + 8 + 2 + 1 + 3) / 6.0);
        assertThat(row.at("/replay/padding_share").doubleValue()).isCloseTo(10 / 28.0, within(1e-12));
        assertThat(row.at("/replay/truncated").intValue()).isEqualTo(1);
        assertThat(row.at("/replay/tokenizing_timed").asBoolean(true)).isFalse();
    }

    @Test
    void quantizeThenBenchAtItsOwnPrecision() {
        Path saved = folder.resolve("small model");
        Run.of("quantize tiny:bert --precision int4 -o {}", saved).expect(0);
        assertThat(Run.of("infer {} --text the", saved).expect(0).out())
                .isEqualTo(Run.of("infer tiny:bert --precision int4 --text the").out());
        assertThat(Run.of("bench {} --batch-sizes 1 -f json" + BRIEFLY, saved)
                        .json()
                        .at("/results/0/precision")
                        .asText())
                .isEqualTo("int4");
    }

    @ParameterizedTest
    @CsvSource({"mean<100s, 0", "mean<1ns, 1", "p99<100s, 4"})
    void aBudgetSetsTheExitCode(String budget, int code) {
        assertThat(Run.of("bench tiny:bert --batch-sizes 1 -f json --budget " + budget + BRIEFLY)
                        .expect(code)
                        .json()
                        .path("ci_fail")
                        .asBoolean())
                .isEqualTo(code != 0);
    }

    @Test
    @Tag("slow")
    void aSuiteForksEachVariantAndGoesOnPastABadModel() throws IOException {
        Path profile = Files.writeString(
                folder.resolve("mine.json"),
                "{\"iterations\": 5, \"warmup\": 1, \"shapes\": [\"1x8\", \"1x999\"], \"precisions\": [\"int8\"]}");
        Path file = folder.resolve("suite.json");
        Run run = Run.of("suite ./no/model tiny:bert --threads 1 --profile {} -o {}", profile, file)
                .expect(3);
        Report report = Report.load(file);
        assertThat(report.summary())
                .extracting(Summary::ok, Summary::failed, Summary::skipped)
                .containsExactly(2, 1, 2);
        assertThat(report.results()).filteredOn(Result::isOk).allSatisfy(row -> {
            assertThat(row.memory().rssScope()).isEqualTo("fork");
            String doctor = Run.of("doctor").out();
            boolean decodesNatively = row.precision().equals("int8") && doctor.contains("decode kernel: avx");
            assertThat(row.compute())
                    .isEqualTo(doctor.replaceFirst("(?s).*compute: ([^\n]*).*", "$1")
                            + (decodesNatively
                                    ? " decode-" + doctor.replaceFirst("(?s).*decode kernel: ([^\n]*).*", "$1")
                                    : ""));
            assertThat(row.accuracy().cosineSimilarity()).isGreaterThan(0.999);
            assertThat(row.recommendation().reasons()).hasSize(4);
        });
        assertThat(Run.of("report {}", file).expect(0).out()).isEqualTo(run.out());
    }

    @Test
    void aModelTooLargeForTheMemoryLimitBreaksTheBudgetAndIsNoFailure() {
        Run run = Run.of("bench gpt2 --random-weights --batch-sizes 1 --budget rss<200MB" + BRIEFLY)
                .expect(1);
        assertThat(run.out()).contains("None fits rss<200MB");
    }

    @Test
    void compareTellsARegressionFromWhatItCannotDecide() throws IOException {
        ObjectNode report = (ObjectNode)
                Run.of("bench tiny:bert --batch-sizes 1 -f json" + BRIEFLY).json();
        Path base = Files.writeString(folder.resolve("base.json"), report.toString());
        Run.of("compare {} {}", base, base).expect(0);
        report.withObject("/results/0/memory").put("weights_bytes", 1 << 30);
        assertThat(Run.of("compare {} {}", base, Files.writeString(folder.resolve("fat.json"), report.toString()))
                        .expect(1)
                        .out())
                .contains("worse", "could have seen");
        report.putArray("results");
        Run.of("compare {} {}", base, Files.writeString(folder.resolve("none.json"), report.toString()))
                .expect(4);
    }

    @ParameterizedTest
    @ValueSource(strings = {"bench", "suite", "infer", "quantize", "compare", "gate", "report"})
    void helpHasExamples(String command) {
        assertThat(Run.of(command + " --help").expect(0).out())
                .contains("  tensorgauge " + command + " ")
                .doesNotContain("%%");
    }
}
