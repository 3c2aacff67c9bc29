package dev.tensorgauge.onnx;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.within;

import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tensorgauge.Benchmark;
import dev.tensorgauge.Comparison;
import dev.tensorgauge.Suite;
import dev.tensorgauge.internal.Json;
import dev.tensorgauge.model.LoadedModel;
import dev.tensorgauge.model.Model;
import dev.tensorgauge.model.Precision;
import dev.tensorgauge.model.Shape;
import dev.tensorgauge.model.TokenSink;
import dev.tensorgauge.model.Variant;
import dev.tensorgauge.profile.LoadProfile;
import dev.tensorgauge.report.Breakdown;
import dev.tensorgauge.report.ComparisonReport;
import dev.tensorgauge.report.Report;
import dev.tensorgauge.report.Result;
import dev.tensorgauge.run.Contender;
import dev.tensorgauge.run.SuiteProfile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** On the real ONNX Runtime, with the models of tools/make_onnx_models.py. */
class OnnxModelTest {
    private static final Path MODELS = Path.of("src/test/resources");
    private static final Path FP32 = MODELS.resolve("text/onnx/model.onnx");
    private static final Path INT8 = MODELS.resolve("text/onnx/model_quantized.onnx");
    private static final OnnxModel TEXT = OnnxModel.of("text", Map.of(Precision.FP32, FP32, Precision.INT8, INT8));

    private static Benchmark brief(Model model) {
        return Benchmark.of(model).warmup(1).iterations(2);
    }

    private static JsonNode expected() throws IOException {
        return new ObjectMapper().readTree(MODELS.resolve("text/expected.json").toFile());
    }

    private static List<String> texts() throws IOException {
        return Json.items(expected().get("texts")).map(JsonNode::asText).toList();
    }

    @Test
    void aLoneFileHasLoadTimeAndTimeByOpButNoPrecision() throws IOException {
        Report report = brief(OnnxModel.of(FP32)).batchSizes(1, 4).threads(1).run();
        Result row = report.results().get(1);
        assertThat(row.label()).endsWith("onnxruntime 1 thread 4x128");
        assertThat(row.precision()).isNull();
        assertThat(row.memory().weightsBytes()).isEqualTo(Files.size(FP32));
        assertThat(row.load().phase("session")).isPositive();
        assertThat(row.breakdown().ops()).extracting(Breakdown.Part::name).contains("MatMul", "Gather", "Softplus");
        assertThat(row.breakdown().ops()).allMatch(part -> part.gflopsPerSec() == null);
        assertThat(row.breakdown().layers()).extracting(Breakdown.Part::name).contains("layers.0", "layers.1");
        assertThat(report.format("details")).contains("Time by op").doesNotContain("Time by role");
        assertThatIllegalArgumentException()
                .isThrownBy(brief(OnnxModel.of(FP32)).precisions(Precision.INT8)::run);
    }

    @Test
    void accuracyAloneAndBatchedIsThatOfPython() throws IOException {
        Result row = brief(TEXT)
                .precisions(Precision.INT8)
                .texts(texts())
                .accuracy()
                .batchSizes(8)
                .run()
                .results()
                .get(0);
        double alone = expected().get("alone").asDouble();
        double batched = expected().get("batched").asDouble();
        // Integer kernels differ a little between CPUs; the two figures differ from each other by far more.
        double tolerance = Math.abs(alone - batched) / 4;
        assertThat(row.accuracy().cosineSimilarity()).isCloseTo(alone, within(tolerance));
        assertThat(row.accuracy().batchedCosineSimilarity()).isCloseTo(batched, within(tolerance));
        assertThat(row.accuracy().loss()).isCloseTo(1 - Math.min(alone, batched), within(tolerance));
        assertThat(row.replay().meanTokens())
                .isEqualTo(Json.items(expected().get("lengths"))
                        .mapToInt(JsonNode::asInt)
                        .average()
                        .orElseThrow());
    }

    @Test
    void paddingIsMaskedAndResultsAreFreed() throws Exception {
        try (LoadedModel loaded = TEXT.load(Variant.DEFAULT, LoadProfile.off());
                OnnxWorkload workload = (OnnxWorkload) loaded.replay(Shape.of(16), texts());
                OrtSession.Result result = workload.call(workload.input(0, new Random(1)), TokenSink.NONE)) {
            assertThat(((long[][]) result.get(1).getValue())[0][0])
                    .isEqualTo(Json.items(expected().get("lengths"))
                            .mapToInt(JsonNode::asInt)
                            .sum());
        }
        // Each result takes 2 MB, so 300 that were kept would show.
        Result row = Benchmark.of(TEXT)
                .threads(1)
                .batchSizes(64)
                .sequenceLengths(512)
                .warmup(0)
                .iterations(300)
                .forks(1)
                .run()
                .results()
                .get(0);
        if (System.getProperty("os.name").equals("Linux")) {
            assertThat(row.memory().nativeBytes()).isBetween(2L << 20, 300L << 20);
        }
    }

    @Test
    @Tag("slow")
    void aSuiteForksEachFileAndNamesItsRuntime() {
        SuiteProfile profile = SuiteProfile.of("brief", 5, 1, List.of(Shape.of(1, 8)), List.of(Precision.INT4));
        Report report = Suite.of(TEXT).profile(profile).run();
        assertThat(report.results())
                .allMatch(Result::isOk)
                .extracting(Result::precision)
                .containsExactly("fp32", "int8");
        assertThat(report.results().get(1).memory().rssScope()).isEqualTo("fork");
        assertThat(report.results().get(1).breakdown()).isNotNull();
        assertThat(report.format("details")).contains("This advice covers ONNX Runtime 1.");
    }

    @Test
    void aSuiteTakesAnImageModelWhoseAccuracyOnNoiseMeetsNoBudget() {
        Path file = MODELS.resolve("image.onnx");
        Report report = Suite.of(OnnxModel.of("image", Map.of(Precision.FP32, file, Precision.FP16, file)))
                .profile(SuiteProfile.of(
                        "brief", 2, 1, List.of(Shape.of(1, 8), Shape.of(1, 16)), List.of(Precision.INT8)))
                .forks(0)
                .timeBudget(Duration.ofMinutes(1))
                .budget("cosine>0.5")
                .run();
        assertThat(report.results())
                .hasSize(2)
                .allMatch(row -> row.isOk() && row.accuracy().loss() == null);
        assertThat(report.ciFail()).isTrue();
    }

    @Test
    void filesAreCompared() {
        ComparisonReport report = Comparison.of(
                        Contender.of(TEXT), Contender.of(TEXT).withPrecision(Precision.INT8))
                .pairs(5)
                .warmup(1)
                .timePerPair(Duration.ofMillis(1))
                .run();
        assertThat(report.changes().get(0).pairRatios()).hasSize(5);
    }

    @Test
    void anImageModelOwnsUpToItsSizeAndCountsExternalWeights() throws IOException {
        OnnxModel image = OnnxModel.of(MODELS.resolve("image.onnx"));
        Result row = brief(image).batchSizes(2).run().results().get(0);
        assertThat(row.sequenceLength()).isNull();
        assertThat(row.warnings()).anyMatch(warning -> warning.contains("3 x 224 x 224"));
        assertThat(row.memory().weightsBytes())
                .isEqualTo(Files.size(MODELS.resolve("image.onnx")) + 4 * 3 * 3 * 3 * Float.BYTES);
        assertThatIllegalArgumentException()
                .isThrownBy(brief(image).sequenceLengths(8)::run)
                .withMessageContaining("no dynamic sequence axis");
        assertThatIllegalArgumentException()
                .isThrownBy(brief(image.withDimension("hieght", 8))::run)
                .withMessageContaining("height");
    }

    @Test
    void everyTypeIsMadeAndNoShapeIsGuessedOrMislabelled() throws Exception {
        OnnxModel odd = OnnxModel.of(MODELS.resolve("oddities.onnx"));
        assertThatIllegalArgumentException()
                .isThrownBy(brief(odd).batchSizes(2)::run)
                .withMessageContaining("how large 'frames' is");
        OnnxModel sized = odd.withDimension("frames", 50);
        assertThatIllegalArgumentException()
                .isThrownBy(brief(sized).batchSizes(1)::run)
                .withMessageContaining("use 2");
        try (LoadedModel loaded = sized.load(Variant.DEFAULT, LoadProfile.off());
                OnnxWorkload workload = (OnnxWorkload) loaded.prepare(Shape.of(2));
                OrtSession.Result result = workload.call(workload.input(0, new Random(1)), TokenSink.NONE)) {
            assertThat(result.get("audio_size").orElseThrow().getValue()).isEqualTo(100L);
        }
    }

    @Test
    void theUsersOwnSessionAndOptionsAreUsed() throws OrtException {
        OrtEnvironment environment = Telemetry.silentEnvironment();
        try (OrtSession session = environment.createSession(FP32.toString())) {
            Result row = brief(OnnxModel.of("mine", session)).run().results().get(0);
            assertThat(row.warnings()).anyMatch(warning -> warning.contains("already open"));
            assertThat(session.getInputNames()).as("still open").contains("input_ids");
        }
        AtomicInteger applied = new AtomicInteger();
        OnnxModel tuned = TEXT.withOptions(options -> applied.incrementAndGet());
        assertThat(brief(tuned).run().results().get(0).threads()).isNull();
        assertThat(applied).hasPositiveValue();
        assertThatIllegalArgumentException()
                .isThrownBy(brief(tuned).forks(1)::run)
                .withMessageContaining("ModelFactory");
    }

    @Test
    void closingDuringCallsIsAnExceptionAndNoCrash() throws Exception {
        LoadedModel loaded = TEXT.load(Variant.DEFAULT, LoadProfile.off());
        try (OnnxWorkload workload = (OnnxWorkload) loaded.prepare(Shape.of(8, 64))) {
            InputMaker.Feed input = workload.input(0, new Random(1));
            workload.call(input, TokenSink.NONE).close();
            CompletableFuture<Void> closing = CompletableFuture.runAsync(loaded::close);
            assertThatIllegalStateException().isThrownBy(() -> {
                while (true) {
                    workload.call(input, TokenSink.NONE).close();
                }
            });
            closing.join();
        }
    }

    @Test
    void whatIsNoModelIsNamed(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("m.onnx"), "version https://git-lfs.github.com/spec/v1\n");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> OnnxModel.of(file))
                .withMessageContaining("Git LFS pointer");
        Files.write(file, Arrays.copyOf(Files.readAllBytes(FP32), 999));
        assertThatIllegalArgumentException()
                .isThrownBy(brief(OnnxModel.of(file))::run)
                .withMessageContaining("a whole ONNX model");
    }

    @Test
    void aRuntimeThatWouldReportItsStartIsRefused() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Telemetry.check(true, Map.of()))
                .withMessageContaining("ORT_DISABLE_TELEMETRY=1");
        assertThatCode(() -> Telemetry.check(true, Map.of("ORT_DISABLE_TELEMETRY", "1")))
                .doesNotThrowAnyException();
    }
}
