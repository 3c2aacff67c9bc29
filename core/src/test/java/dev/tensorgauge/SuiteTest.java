package dev.tensorgauge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.within;

import dev.tensorgauge.model.Axis;
import dev.tensorgauge.model.Evaluator;
import dev.tensorgauge.model.LoadedModel;
import dev.tensorgauge.model.Model;
import dev.tensorgauge.model.Precision;
import dev.tensorgauge.model.Shape;
import dev.tensorgauge.model.Variant;
import dev.tensorgauge.model.Workload;
import dev.tensorgauge.profile.LoadProfile;
import dev.tensorgauge.report.Accuracy;
import dev.tensorgauge.report.Recommendation;
import dev.tensorgauge.report.Report;
import dev.tensorgauge.report.Result;
import dev.tensorgauge.report.Summary;
import dev.tensorgauge.run.SuiteProfile;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

class SuiteTest {
    private static final SuiteProfile PROFILE = SuiteProfile.of(
            "test",
            10,
            2,
            List.of(Shape.of(1, 8), Shape.of(1, 999)),
            List.of(Precision.INT8, Precision.INT4, Precision.FP16));

    private final FakeClock clock = new FakeClock();

    /** A precision's latency and size, and the cosine of its embeddings to fp32's. */
    private record Traits(double millis, long bytes, double cosine) {}

    private Model model(String name) {
        Map<String, Traits> traits = Map.of(
                "fp32",
                new Traits(60, 4000, 1),
                "fp16",
                new Traits(61, 2000, 0.9999),
                "int8",
                new Traits(20, 1100, 0.99),
                "int4",
                new Traits(9, 600, 0.94));
        return new Model() {
            @Override
            public String name() {
                return name;
            }

            @Override
            public Set<Axis> axes() {
                return Set.of(Axis.PRECISION);
            }

            @Override
            public void check(Variant variant, Shape shape) {
                if (shape.sequenceLength() > 512) {
                    throw new IllegalArgumentException("too long");
                }
            }

            @Override
            public LoadedModel load(Variant variant, LoadProfile profile) throws Exception {
                if (name.equals("broken")) {
                    throw new IOException("no weights");
                }
                return loaded(traits.get(variant.precision().name()));
            }
        };
    }

    private LoadedModel loaded(Traits traits) throws Exception {
        LoadedModel timed = clock.model("timed", call -> traits.millis()).load(Variant.DEFAULT, LoadProfile.off());
        return new LoadedModel() {
            @Override
            public Workload<?> prepare(Shape shape) throws Exception {
                return timed.prepare(shape);
            }

            @Override
            public OptionalLong weightsBytes() {
                return OptionalLong.of(traits.bytes());
            }

            @Override
            public Evaluator evaluator() {
                return text -> {
                    double angle = text.hashCode() % 1000 + Math.acos(traits.cosine());
                    return new Evaluator.Embedding(new float[] {(float) Math.cos(angle), (float) Math.sin(angle)});
                };
            }
        };
    }

    private Suite suite(Model... models) {
        return Suite.of(models).profile(PROFILE).clock(clock);
    }

    @Test
    void scoresFollowFromTheMeasuredValues() {
        Report report = suite(model("m")).run();
        assertThat(report.results())
                .filteredOn(Result::isOk)
                .extracting(
                        Result::precision,
                        row -> row.recommendation().score(),
                        row -> row.recommendation().rating(),
                        row -> row.recommendation().recommended())
                .containsExactly(
                        tuple("fp32", 25, "Poor", false),
                        tuple("int8", 30 + 20 + 25 + 15, "Excellent", true),
                        tuple("int4", 30 + 30 + 15, "Good", true),
                        tuple("fp16", 25, "Poor", false));
        Summary.Advice advice = report.summary().models().get(0);
        assertThat(advice)
                .extracting(Summary.Advice::bestPrecision, Summary.Advice::score, Summary.Advice::meanLatencyMs)
                .containsExactly("int8", 90.0, 20.0);
        assertThat(advice.notes())
                .contains(
                        "fp16 is inconclusive against fp32: 0.98x at 1x8.", "int8 is faster than fp32: 3.00x at 1x8.");
        Accuracy int8 = report.results().get(2).accuracy();
        assertThat(int8.cosineSimilarity()).isCloseTo(0.99, within(1e-6));
        assertThat(int8.neighbourOverlap()).isEqualTo(1);
        assertThat(int8.samples()).isEqualTo(32);
        assertThat(report.results().get(0).warmup().calls()).isGreaterThanOrEqualTo(2);
        assertThat(Report.fromJson(report.toJson())).isEqualTo(report);
        assertThat(report.toString().lines()).allMatch(line -> line.length() <= 100);
    }

    @Test
    void theSizeTargetIsTheUsers() {
        assertThat(suite(model("m")).sizeTarget(2000).run().results().get(6).recommendation())
                .extracting(Recommendation::score, Recommendation::rating)
                .containsExactly(55, "Acceptable");
    }

    @Test
    void aBudgetOutranksTheScore() {
        Report report = suite(model("m")).budget("mean<10ms").run();
        assertThat(report.ciFail()).isFalse();
        assertThat(report.summary().models().get(0).bestPrecision()).isEqualTo("int4");
        assertThat(report.results().get(2).recommendation().recommended()).isFalse();
    }

    @Test
    void whenNoneFitsTheClosestIsNamed() {
        Report report = suite(model("m")).budget("mean<18ms,loss<2%").run();
        assertThat(report.ciFail()).isTrue();
        assertThat(report.summary().models().get(0).verdict())
                .isEqualTo("None fits mean<18ms,loss<2%; int8 came closest: mean of 20.0 ms breaks mean<18ms.");
    }

    @Test
    void theAddedBaselineCannotMeetTheBudgetForTheOthers() {
        assertThat(suite(model("m")).budget("cosine>0.99999").run().ciFail()).isTrue();
    }

    @Test
    void theFrontierLeavesOutWhatAnotherBeats() {
        assertThat(suite(model("m")).run().summary().models().get(0).frontier())
                .containsExactly("fp32", "int8", "int4", "fp16");
        Report threads = Benchmark.of(new Threaded())
                .threads(1, 2)
                .clock(clock)
                .warmup(0)
                .iterations(5)
                .run();
        assertThat(threads.summary().models().get(0).frontier()).containsExactly("2 threads");
    }

    /** Twice as fast on twice the threads. */
    private final class Threaded implements Model {
        @Override
        public String name() {
            return "threaded";
        }

        @Override
        public Set<Axis> axes() {
            return Set.of(Axis.THREADS);
        }

        @Override
        public LoadedModel load(Variant variant, LoadProfile profile) throws Exception {
            return loaded(new Traits(10.0 / variant.threads(), 100, 1));
        }
    }

    @Test
    void aClassifiersLossIsTheShareOfChangedAnswers() {
        Function<Float, Model> biased = bias -> new Model() {
            @Override
            public String name() {
                return "classifier";
            }

            @Override
            public LoadedModel load(Variant variant, LoadProfile profile) throws Exception {
                LoadedModel calls =
                        Model.of("c", shape -> shape, shape -> shape).load(variant, profile);
                return new LoadedModel() {
                    @Override
                    public Workload<?> prepare(Shape shape) throws Exception {
                        return calls.prepare(shape);
                    }

                    @Override
                    public Evaluator evaluator() {
                        return text -> new Evaluator.Logits(new float[][] {{text.length(), bias}}, new int[0]);
                    }
                };
            }
        };
        Model model =
                Model.ofPrecisions("c", Map.of(Precision.FP32, biased.apply(0f), Precision.INT8, biased.apply(1.5f)));
        Report report = Suite.of(model)
                .profile(SuiteProfile.of("brief", 1, 1, List.of(Shape.of(1)), List.of(Precision.INT8)))
                .texts(List.of("a", "bb", "ccc", "dddd"))
                .timeBudget(Duration.ofMinutes(1))
                .run();
        assertThat(report.results().get(1).accuracy().loss()).isEqualTo(0.25);
    }

    @Test
    void aModelWithoutOutputsEarnsNoPointsForAccuracy() {
        Model model = Model.ofPrecisions(
                "m", Map.of(Precision.FP32, clock.model("a", call -> 5), Precision.INT8, clock.model("b", call -> 9)));
        Result int8 = Suite.of(model)
                .profile(SuiteProfile.QUICK)
                .clock(clock)
                .run()
                .results()
                .get(1);
        assertThat(int8.latencyMs().mean()).isEqualTo(9);
        assertThat(int8.recommendation().score()).isEqualTo(30);
        assertThat(int8.warnings()).anyMatch(warning -> warning.startsWith("accuracy was not measured"));
    }

    @Test
    void failuresAndImpossibleShapesAreRecordedWhileTheRestGoOn() {
        Report report = suite(model("broken"), clock.model("lambda", call -> 1), model("m"))
                .run();
        assertThat(report.summary())
                .extracting(Summary::ok, Summary::failed, Summary::skipped)
                .containsExactly(6, 4, 8);
        assertThat(report.toString()).containsIgnoringWhitespaces("no weights", "too long");
        assertThat(report.format("details")).contains("6 ok, 4 failed, 8 skipped");
    }

    @Test
    void lambdasAndAnySetOfPrecisionsRunAndGetOneAnswer() {
        Model two = Model.ofPrecisions(
                "two",
                Map.of(Precision.FP32, clock.model("a", call -> 40), Precision.BF16, clock.model("b", call -> 20)));
        Model noBaseline = Model.ofPrecisions("small", Map.of(Precision.INT8, clock.model("c", call -> 30)));
        Report report = Suite.of(two, clock.model("lambda", call -> 12), noBaseline)
                .profile(SuiteProfile.QUICK)
                .clock(clock)
                .run();
        assertThat(report.results())
                .extracting(Result::model, Result::precision, Result::isOk)
                .containsExactly(
                        tuple("two", "fp32", true),
                        tuple("two", "bf16", true),
                        tuple("lambda", null, true),
                        tuple("small", "int8", true));
        assertThat(report.results().get(3).warnings()).anyMatch(warning -> warning.contains("no fp32 to compare with"));
        assertThat(report.summary().choice().row()).isEqualTo(2);
        assertThat(report.summary().models().get(0).bestPrecision()).isEqualTo("bf16");
    }

    @Test
    void aVariantThatFailsAShapeIsNeverTheBest() {
        Model fragile = Model.of(
                "fragile",
                Shape::batchSize,
                size -> clock.advanceMillis(List.of(1).get(size - 1)));
        Model model = Model.ofPrecisions(
                "m", Map.of(Precision.FP32, clock.model("sturdy", call -> 20), Precision.INT8, fragile));
        Report report = Suite.of(model)
                .profile(SuiteProfile.of("two", 5, 0, List.of(Shape.of(1), Shape.of(2)), List.of(Precision.INT8)))
                .clock(clock)
                .run();
        assertThat(report.summary().models().get(0).bestPrecision()).isEqualTo("fp32");
    }

    @Test
    void profilesAreReadFromJson() {
        SuiteProfile profile = SuiteProfile.fromJson(
                "{\"Name\": \"mine\", \"iterations\": 7, \"shapes\": [\"2 X 16\"], \"precisions\": \"INT8, mixed\", \"budget\": \"p50<1s\"}");
        assertThat(profile)
                .extracting(
                        SuiteProfile::name,
                        SuiteProfile::iterations,
                        SuiteProfile::warmup,
                        SuiteProfile::shapes,
                        SuiteProfile::precisions)
                .containsExactly(
                        "mine", 7, 10, List.of(Shape.of(2, 16)), List.of(Precision.INT8, Precision.INT8_FP16_MIXED));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> SuiteProfile.fromJson("{\"iteration\": 7}"))
                .withMessageContaining("unknown key 'iteration'");
        assertThat(SuiteProfile.named("Edge-Device").budget().rssBytes()).hasValue(512L << 20);
    }

    @Test
    void aProfilePicksAmongThePrecisionsOfAModelThatHasThemAll() {
        Model model = Model.ofPrecisions(
                "m",
                Map.of(
                        Precision.FP32, clock.model("a", call -> 9),
                        Precision.INT8, clock.model("b", call -> 1),
                        Precision.INT4, clock.model("c", call -> 9)));
        Report report = Suite.of(model.named("renamed"))
                .profile(SuiteProfile.of("small", 9, 1, List.of(Shape.of(1)), List.of(Precision.INT4)))
                .budget("p50<5ms")
                .clock(clock)
                .run();
        assertThat(report.results()).extracting(Result::precision).containsExactly("fp32", "int4");
        assertThat(report.ciFail()).isTrue();
    }
}
