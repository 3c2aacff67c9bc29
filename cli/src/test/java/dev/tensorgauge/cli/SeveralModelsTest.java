package dev.tensorgauge.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tensorgauge.Benchmark;
import dev.tensorgauge.internal.Json;
import dev.tensorgauge.model.Model;
import dev.tensorgauge.model.ModelFactory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The command's choice among models, a user's parameters, and the figures of its gates. */
public class SeveralModelsTest {
    private static final String BRIEFLY = " --batch-sizes 1 --warmup 1 --iterations 12";
    private static final String SUM = "factory:" + Sum.class.getName();

    @TempDir
    Path folder;

    /** Adds up as many numbers as its parameter says, and then its arguments' count. */
    public static final class Sum implements ModelFactory {
        @Override
        public Model create(List<String> arguments) {
            return Model.ofParameters("sum", variant -> {
                long count = Long.parseLong(variant.parameters().getOrDefault("count", "10"));
                return Model.of(
                        "sum", _ -> count, end -> LongStream.range(0, end).sum() + arguments.size());
            });
        }
    }

    @Test
    void modelsGetOneTableUnderTheirNamesAndAnAxisAppliesToThoseThatHaveIt() {
        JsonNode report = Run.of("bench tiny:bert " + SUM
                        + " --name encoder --name adder --precisions fp32,int8 --seq-lengths 8 --param count=5,50 -f json"
                        + BRIEFLY)
                .expect(0)
                .json();
        assertThat(Json.items(report.path("results"))
                        .map(row -> String.join(
                                " ",
                                row.path("model").asText(),
                                row.path("precision").asText("-"),
                                row.at("/parameters/count").asText("-"),
                                row.at("/relative/paired").asText("-"))))
                .containsExactly("encoder fp32 - -", "encoder int8 - true", "adder - 5 true", "adder - 50 true");
        assertThat(report.at("/summary/choice/reason").asText()).isNotBlank();
    }

    @ParameterizedTest
    @CsvSource({
        "tiny:llama3 --budget p50<1s,0",
        "./no/such/folder,2",
        "tiny:llama3 --budget p50<1ns,1",
        "tiny:llama3 --budget p99<1s,4"
    })
    void theExitCodeSaysWhetherThereIsAChoice(String rest, int code) {
        Run.of("bench --seq-lengths 8 tiny:bert " + rest + BRIEFLY).expect(code);
    }

    @Test
    void aNamedBaselineSurvivesAnotherPathAndIsComparedOnThePickedFigures() {
        Path before = folder.resolve("before.json");
        Path after = folder.resolve("after.json");
        Run.of("bench " + SUM + " --name adder -o {}" + BRIEFLY, before).expect(0);
        Run.of("bench " + SUM + ":moved --name adder -o {}" + BRIEFLY, after).expect(0);
        JsonNode changes = Run.of("compare {} {} --figures mean,allocation -f json", before, after)
                .json()
                .path("changes");
        assertThat(Json.items(changes).map(change -> change.path("figure").asText()))
                .containsExactly("mean", "allocation");
        assertThat(changes).allMatch(change -> change.path("ratio").isNumber());
    }

    @Test
    @Tag("slow")
    void aGateFailsOnChangedOutputs() {
        Run run = Run.of("gate " + SUM + " " + SUM + ":oneMore --check-outputs 0 --pairs 5 -f json")
                .expect(1);
        assertThat(Json.items(run.json().path("changes"))
                        .filter(change -> change.path("figure").asText().equals("outputs")))
                .singleElement()
                .matches(change -> change.path("verdict").asText().equals("worse"));
    }

    @Test
    void reportOpensAJournalWithATornLastRecord() throws IOException {
        Path journal = folder.resolve("so-far.json");
        Benchmark.of(new Sum().create(List.of()))
                .batchSizes(1, 2)
                .warmup(1)
                .iterations(3)
                .journal(journal)
                .run();
        Files.writeString(journal, "{\"row\":{\"mod", StandardOpenOption.APPEND);
        assertThat(Run.of("report {} -f json", journal)
                        .expect(0)
                        .json()
                        .at("/summary/ok")
                        .asInt())
                .isEqualTo(2);
    }
}
