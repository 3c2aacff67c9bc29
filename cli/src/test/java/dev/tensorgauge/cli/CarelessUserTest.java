package dev.tensorgauge.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tensorgauge.engine.kit.Tiny;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Arguments and files as people really have them. */
class CarelessUserTest {
    private static final String BRIEF = " --warmup 0 --iterations 1 --seq-lengths 4 -q";
    private static final Path ONNX = Tiny.root().resolve("integrations/onnxruntime/src/test/resources");

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"de-DE", "tr-TR", "ar-EG"})
    void listsLetterCaseAndLocaleMakeNoDifference(String locale) {
        Locale before = Locale.getDefault();
        Locale.setDefault(Locale.forLanguageTag(locale));
        try {
            Run run = Run.of(
                            "bench tiny:bert --batch-sizes 1, 8 --precisions INT8 --backend CPU --budget MEDIAN<1.5S,SIZE<1MIB -f TEXT"
                                    + BRIEF)
                    .expect(4);
            assertThat(run.out()).contains("int8", "8x4").matches("[ -~\n]*").doesNotContainPattern("\\d,\\d");
        } finally {
            Locale.setDefault(before);
        }
    }

    @Test
    void aReportAsWindowsSavesItInAFolderWithSpaces() throws IOException {
        String name = "UTF-8".equals(System.getProperty("sun.jnu.encoding")) ? "mes r\u00e9sultats" : "my results";
        Path fixture = Tiny.root().resolve("cli/src/test/resources/format-1/report.json");
        Path saved = Files.createDirectory(folder.resolve(name)).resolve("RUN.JSON");
        Files.writeString(
                saved, "\uFEFF\r\n" + Files.readString(fixture).replace("\n", "\r\n"), StandardCharsets.UTF_16LE);
        assertThat(Run.of("report {} -f MD", saved).expect(0).out())
                .isEqualTo(Run.of("report {} -f markdown", fixture).out());
    }

    @ParameterizedTest
    @CsvSource({"comparison.json, Comparison", "training.json, Training run"})
    void reportConvertsWhateverWasSaved(String file, String title) {
        assertThat(Run.of(
                                "report {} -f html",
                                Tiny.root()
                                        .resolve("cli/src/test/resources/format-1")
                                        .resolve(file))
                        .out())
                .contains("<h1>" + title);
    }

    @Test
    void anOutputThatCannotBeWrittenIsRefusedBeforeTheRun() throws IOException {
        Path file = Files.createFile(folder.resolve("file"));
        for (Path output : List.of(
                file.resolve("a.json"),
                Files.createDirectory(folder.resolve("b.json")),
                folder.resolve("c".repeat(300) + ".json"))) {
            assertThat(Run.of("bench tiny:bert -o {}", output).expect(2).err()).startsWith("tensorgauge: can't write");
        }
    }

    @Test
    void limitsAreNamed() throws IOException {
        Path deep = Files.writeString(folder.resolve("deep.json"), "[".repeat(100_000));
        assertThat(Run.of("report {}", deep).expect(2).err()).contains("past a limit", "64");
        Path text = Files.writeString(folder.resolve("long.txt"), "a".repeat(1_000_001));
        assertThat(Run.of("bench tiny:bert --texts {}", text).expect(2).err()).contains("1000001 characters");
    }

    @Test
    void aShardCannotLieOutsideItsFolder() throws IOException {
        Path model = Tiny.copy("bert", folder);
        Files.move(model.resolve("model.safetensors"), folder.resolve("outside.safetensors"));
        Files.writeString(
                model.resolve("model.safetensors.index.json"), "{\"weight_map\": {\"a\": \"../outside.safetensors\"}}");
        assertThat(Run.of("bench {}", model).expect(2).err()).contains("points outside its folder");
    }

    @Test
    void onnxFilesAloneOrByPrecision() {
        JsonNode image = Run.of(
                        "bench {} --dimension height=8,width=8 --warmup 0 --iterations 1 -f json",
                        ONNX.resolve("image.onnx"))
                .expect(0)
                .json();
        assertThat(image.at("/results/2/batch_size").asInt()).isEqualTo(32);
        Path both = Path.of("FP32=" + ONNX.resolve("text/onnx/model.onnx") + ", int8="
                + ONNX.resolve("text/onnx/model_quantized.onnx"));
        JsonNode text = Run.of("bench {} --batch-sizes 1 --accuracy -f json" + BRIEF, both)
                .expect(0)
                .json();
        assertThat(text.at("/results/1/precision").asText()).isEqualTo("int8");
        assertThat(text.at("/results/1/accuracy/batched_cosine_similarity").asDouble())
                .isBetween(0.99, 1.0);
    }

    @Test
    void aTypoGetsASuggestion() {
        assertThat(Run.of("bnech").expect(2).err()).contains("did you mean bench");
        assertThat(Run.of("bench --batch-size 1").expect(2).err()).contains("did you mean --batch-sizes");
        assertThat(Run.of("--version").expect(0).out()).startsWith("tensorgauge ");
    }

    @Test
    @Tag("slow")
    void theGateCommandRunsLiveJvms() {
        JsonNode gate = Run.of(
                        "gate tiny:bert --new-precision int8 --seq-lengths 4 --threads 1 --pairs 5 --warmup 1 --time-per-pair 1ms -f json")
                .json();
        assertThat(gate.at("/changes/0/pair_ratios")).hasSize(5);
    }
}
