package dev.tensorgauge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tensorgauge.model.Model;
import dev.tensorgauge.model.Precision;
import dev.tensorgauge.model.Shape;
import dev.tensorgauge.report.Report;
import dev.tensorgauge.report.Result;
import dev.tensorgauge.report.Verdict;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Several models and a user's parameters: the one answer, and how each format gives it. */
class ChoiceTest {
    private final FakeClock clock = new FakeClock();

    private Model taking(String name, double millis) {
        return clock.model(name, call -> millis);
    }

    private Benchmark of(Model... models) {
        return Benchmark.of(models).clock(clock).warmup(1).iterations(400);
    }

    @Test
    void theFastestIsChosenAndTheReportOpensWithIt() throws IOException {
        Report report = of(taking("today", 10), taking("slow", 20), taking("quick", 5))
                .batchSizes(1, 8)
                .run();
        assertThat(report.summary().choice().row()).isEqualTo(4);
        List<String> lines = report.toString().lines().toList();
        assertThat(lines.get(0)).startsWith("Fastest: quick").contains("2.00x", "the speed of today");
        assertThat(lines)
                .hasSizeLessThanOrEqualTo(20)
                .filteredOn(line -> line.contains("p50"))
                .hasSize(1);
        assertThat(report.format("details")).contains("Spread, load and memory");
        for (String format : List.of("text", "html", "markdown", "csv", "github")) {
            assertThat(report.format(format)).as(format).contains("faster", "slower");
        }
        JsonNode json = new ObjectMapper().readTree(report.toJson());
        assertThat(json.at("/summary/choice/row").asInt()).isEqualTo(4);
        assertThat(json.at("/results/5/relative").fieldNames())
                .toIterable()
                .containsExactly("reference_row", "speed", "low", "high", "verdict", "paired");
        assertThat(Report.fromJson(report.toJson())).isEqualTo(report);
    }

    @Test
    void manyLosersDoNotPushTheTableOutOfSight() {
        Report report = of(IntStream.range(0, 10)
                        .mapToObj(i -> taking("m" + i, 10 + 5 * i))
                        .toArray(Model[]::new))
                .run();
        assertThat(report.toString().lines().limit(20)).anyMatch(line -> line.matches("\\s*m9 .*slower"));
        assertThat(report.summary().choice().losers()).hasSize(9);
        for (String format : List.of("text", "details", "markdown", "html")) {
            String text = report.format(format).replaceAll("\\s+", " ");
            report.summary()
                    .choice()
                    .losers()
                    .forEach(loser -> assertThat(text)
                            .as(format)
                            .containsOnlyOnce(loser.reason().substring(0, 12)));
        }
    }

    @Test
    void aLeadThatIsNotShownKeepsTheReferenceAndNothingIsFastestOrUnbeaten() {
        Model model =
                Model.ofPrecisions("m", Map.of(Precision.FP32, taking("a", 10), Precision.INT8, taking("b", 9.8)));
        Report report = of(model).precisions(Precision.FP32, Precision.INT8).run();
        assertThat(report.results().get(1).relative().verdict()).isEqualTo(Verdict.INCONCLUSIVE);
        assertThat(report.summary().choice().row()).isZero();
        assertThat(report.summary().models().get(0).bestPrecision()).isEqualTo("fp32");
        assertThat(report.summary().models().get(0).frontier()).isEmpty();
        for (String format : List.of("details", "markdown", "html", "json")) {
            assertThat(report.format(format)).as(format).doesNotContain("Fastest", "Unbeaten", "no faster");
        }
    }

    @Test
    void theThresholdIsTheUsers() {
        Function<Double, Verdict> at = threshold -> of(taking("a", 10), taking("b", 9))
                .threshold(threshold)
                .run()
                .results()
                .get(1)
                .relative()
                .verdict();
        assertThat(Stream.of(0.03, 0.1, 0.2).map(at))
                .containsExactly(Verdict.FASTER, Verdict.INCONCLUSIVE, Verdict.SAME);
    }

    @Test
    void aFrontierNamesOnlyWhatWasMeasuredAndDiffers() {
        Model sized = Models.loadedBy("m", variant -> new Models.Calling(taking("m", 10)) {
            @Override
            public OptionalLong weightsBytes() {
                return OptionalLong.of(Precision.INT8.equals(variant.precision()) ? 100 : 400);
            }
        });
        assertThat(of(sized).precisions(Precision.FP32, Precision.INT8).run().format("details"))
                .contains("Unbeaten on size: int8.");
    }

    @Test
    void theBudgetIsJudgedAtTheFirstShape() {
        Model growing = Model.of("growing", Shape::batchSize, size -> clock.advanceMillis(5 * size));
        Report report = of(taking("today", 30), growing)
                .batchSizes(1, 8)
                .budget("p99<20ms")
                .run();
        assertThat(report.summary().choice().row()).isEqualTo(2);
        assertThat(report.toString()).startsWith("Only growing");
        Report none = of(taking("today", 30), growing).budget("p99<2ms").run();
        assertThat(none.summary().choice()).isNull();
        assertThat(none.toString()).startsWith("No choice can be made.");
    }

    @Test
    void anAxisAppliesToTheModelsThatHaveIt() {
        Model threaded = Models.loadedBy("threaded", variant -> Models.loaded(taking("m", 8.0 / variant.threads())));
        assertThat(of(taking("plain", 10), threaded).threads(1, 2).run().results())
                .extracting(Result::label)
                .containsExactly("plain batch 1", "threaded 1 thread batch 1", "threaded 2 threads batch 1");
        assertThatIllegalArgumentException()
                .isThrownBy(of(taking("a", 1), taking("b", 1)).threads(2)::run)
                .withMessageContaining("no thread count");
    }

    @Test
    void aNameOutlivesItsSourceAndACopyGetsOneOfItsOwn() {
        Report before = of(taking("old/path", 10).named("ranker")).run();
        Report after = of(taking("new/path", 10).named("ranker")).run();
        assertThat(Comparison.ofReports(before, after).run().verdict()).isEqualTo(Verdict.SAME);
        Model model = taking("m", 10);
        assertThat(of(model, model).run().results()).extracting(Result::model).containsExactly("m", "m (2)");
    }

    @Test
    void parametersAreCrossedAndAreColumnsInEveryFormat() throws IOException {
        Model index = Model.ofParameters("hnsw", variant -> taking("m", variant.intParameter("efSearch") / 16.0));
        Report report = of(index)
                .parameter("efSearch", 16, 64, 256)
                .parameter("metric", List.of("=dot", "l2"))
                .run();
        assertThat(report.results())
                .extracting(row -> row.latencyMs().p50())
                .containsExactly(1.0, 1.0, 4.0, 4.0, 16.0, 16.0);
        assertThat(report.toString()).containsPattern("efSearch +metric +p50");
        assertThat(report.format("markdown")).contains("| efSearch | metric |");
        assertThat(report.format("html")).contains(">efSearch</th>");
        List<String> csv = report.format("csv").lines().toList();
        assertThat(csv.get(0)).endsWith(",parameters_efSearch,parameters_metric");
        assertThat(csv.get(3)).endsWith(",64,'=dot");
        assertThat(new ObjectMapper()
                        .readTree(report.format("jmh"))
                        .at("/5/params/efSearch")
                        .asText())
                .isEqualTo("256");
        assertThat(report.format("github")).contains("hnsw efSearch=256 metric=l2 batch 1 p50");
        assertThat(report.format("hlog")).contains("efSearch=256_metric=l2");
        assertThat(Report.fromJson(report.toJson())).isEqualTo(report);
        assertThat(Comparison.ofReports(report, report).run().verdict()).isEqualTo(Verdict.SAME);
    }

    @Test
    void aParameterThatIsMisspeltOrUnwantedIsNamed() {
        Model index = Model.ofParameters("hnsw", variant -> taking("m", variant.intParameter("efSearch")));
        assertThatIllegalArgumentException()
                .isThrownBy(of(index).parameter("efsearch", 1, 2)::run)
                .withMessageContaining("asks for the parameter efSearch, and was given efsearch");
        assertThatIllegalArgumentException()
                .isThrownBy(of(index).parameter("efSearch", "many")::run)
                .withMessageContaining("'many'; give a whole number");
        assertThatIllegalArgumentException()
                .isThrownBy(of(taking("m", 1)).parameter("efSearch", 1)::run)
                .withMessageContaining("Model.ofParameters");
        assertThatIllegalArgumentException().isThrownBy(() -> of(index).parameter("a/b", 1));
        assertThatIllegalArgumentException().isThrownBy(() -> of(index).parameter("efSearch"));
    }

    @Test
    void aSearchTakesSeveralModels() {
        Report report = Benchmark.of(taking("slow", 20), taking("quick", 5))
                .clock(clock)
                .warmup(0)
                .callers(1)
                .budget("p95<100ms")
                .search();
        assertThat(report.results().get(report.summary().choice().row()).model())
                .isEqualTo("quick");
        assertThat(report.toString())
                .startsWith("Highest rate within p95<100ms")
                .contains("with quick, 1 caller");
    }

    @Test
    void aModelAtAnotherShapeIsSaidNotToBeComparedAndCanStillBeTheOneThatFits() {
        Model decoder = Model.ofStreaming("decoder", shape -> 1, (input, count, tokens) -> {
            for (int token = 0; token < 4; token++) {
                clock.advanceMillis(10);
                tokens.token();
            }
        });
        Benchmark both = of(decoder, taking("encoder", 5)).generate(4);
        assertThat(both.run().summary().choice().reason())
                .doesNotContain("Only")
                .endsWith("Not compared, since the shape differs: encoder.");
        assertThat(both.budget("p50<20ms").run().summary().choice().row()).isEqualTo(1);
    }
}
