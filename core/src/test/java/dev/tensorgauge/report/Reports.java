package dev.tensorgauge.report;

import dev.tensorgauge.Benchmark;
import dev.tensorgauge.Comparison;
import dev.tensorgauge.FakeClock;
import dev.tensorgauge.model.Axis;
import dev.tensorgauge.model.Evaluator;
import dev.tensorgauge.model.LoadedModel;
import dev.tensorgauge.model.Model;
import dev.tensorgauge.model.OpTime;
import dev.tensorgauge.model.Precision;
import dev.tensorgauge.model.Role;
import dev.tensorgauge.model.Shape;
import dev.tensorgauge.model.TokenSink;
import dev.tensorgauge.model.Variant;
import dev.tensorgauge.model.Workload;
import dev.tensorgauge.monitor.TrainingMonitor;
import dev.tensorgauge.profile.LoadProfile;
import dev.tensorgauge.profile.Span;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.random.RandomGenerator;

/** Reports of the real harness on a fake clock, whose figures are known. */
final class Reports {
    /** Markup, a formula, a table's bar, a mention and a link, in a name. */
    static final String HOSTILE =
            "=1+1 </script><img src=x onerror=alert(1)> | *b* @octocat #1 www.example.com, \"Z\u00fcrich\";=2";

    private Reports() {}

    /** At batch size b, fp32's calls take b times 1, 2, ... 100 ms over and over, and int8's half that. Batch size 3 fails. */
    static Report sweep(String name) {
        FakeClock clock = new FakeClock();
        Model model = new Model() {
            @Override
            public String name() {
                return name;
            }

            @Override
            public Set<Axis> axes() {
                return Set.of(Axis.PRECISION);
            }

            @Override
            public LoadedModel load(Variant variant, LoadProfile profile) {
                try (Span ignored = profile.phase(HOSTILE)) {
                    clock.advanceMillis(30);
                }
                return loaded(clock, Precision.INT8.equals(variant.precision()) ? 0.5 : 1);
            }
        };
        return Benchmark.of(model)
                .clock(clock)
                .precisions(Precision.FP32, Precision.INT8)
                .batchSizes(1, 3, 8)
                .warmup(100)
                .iterations(400)
                .budget("p95<60ms")
                .run();
    }

    private static LoadedModel loaded(FakeClock clock, double scale) {
        return new LoadedModel() {
            @Override
            public Workload<?> prepare(Shape shape) {
                return new Workload<Integer>() {
                    private int calls;

                    @Override
                    public Integer input(int index, RandomGenerator random) {
                        if (shape.batchSize() == 3) {
                            throw new IllegalStateException(HOSTILE);
                        }
                        return index;
                    }

                    @Override
                    public Object call(Integer input, TokenSink tokens) {
                        return clock.advanceMillis(scale * shape.batchSize() * (1 + calls++ * 37 % 100));
                    }

                    @Override
                    public List<OpTime> profile(Integer input) {
                        return List.of(
                                new OpTime("layers.0.up", "Linear", Role.FFN, true, 3_000_000, 1000, 1000),
                                new OpTime("layers.1.norm", "RmsNorm", Role.NORM, false, 1_000_000, 10, 10));
                    }
                };
            }

            @Override
            public OptionalLong weightsBytes() {
                return OptionalLong.of((long) (scale * (80 << 20)));
            }

            @Override
            public Evaluator evaluator() {
                return text -> new Evaluator.Embedding(new float[] {1, (float) scale});
            }
        };
    }

    static ComparisonReport comparison() {
        FakeClock clock = new FakeClock();
        return Comparison.of(clock.model(HOSTILE, call -> 10 + call % 3), clock.model("new", call -> 13 + call % 3))
                .clock(clock)
                .warmup(1)
                .run();
    }

    static TrainingReport training() {
        FakeClock clock = new FakeClock();
        try (TrainingMonitor monitor = TrainingMonitor.builder().clock(clock).build()) {
            for (int step = 1; step <= 300; step++) {
                try (Span ignored = monitor.step(32)) {
                    monitor.section("forward").time(() -> clock.advanceMillis(2));
                    monitor.section(HOSTILE).time(() -> clock.advanceMillis(5));
                    monitor.record("loss", 3 / Math.sqrt(step));
                    monitor.record(HOSTILE, step == 7 ? Double.NaN : -step);
                }
            }
            return TrainingReport.of(monitor);
        }
    }
}
