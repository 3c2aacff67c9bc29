package dev.tensorgauge.benchmarks;

import dev.tensorgauge.Benchmark;
import dev.tensorgauge.engine.Pretrained;
import dev.tensorgauge.internal.Units;
import dev.tensorgauge.model.Shape;
import dev.tensorgauge.report.Memory;
import dev.tensorgauge.report.Result;
import java.time.Duration;
import java.util.List;
import java.util.Objects;

/** Time and memory at ten times the usual batch and length, each shape in a JVM of its own. */
final class Scale {
    private Scale() {}

    static void run() {
        System.out.println(
                "| Model | Shape | p50 | Tokens/s | Peak RSS | Live heap beyond weights |\n|---|---|---|---|---|---|");
        for (String each : List.of(
                "minilm-l6 8x128",
                "minilm-l6 80x128",
                "smollm2-135m 1x128",
                "smollm2-135m 1x1280",
                "smollm2-135m 1x5120")) {
            String[] parts = each.split(" ", -1);
            Shape shape = Shape.parse(parts[1]);
            Result row = Benchmark.of(Pretrained.of(parts[0]).withRandomWeights())
                    .batchSizes(shape.batchSize())
                    .sequenceLengths(shape.sequenceLength())
                    .warmUpFor(Duration.ofSeconds(3))
                    .iterations(3)
                    .forks(1)
                    .run()
                    .results()
                    .getFirst();
            Memory memory = Objects.requireNonNull(row.memory());
            System.out.println("| "
                    + String.join(
                            " | ",
                            parts[0],
                            parts[1],
                            Units.millis(row.percentileMs(50).orElseThrow()),
                            Units.number(Objects.requireNonNull(row.tokensPerSec())),
                            Units.bytes((double) Objects.requireNonNull(memory.peakRssBytes())),
                            Units.bytes((double) (Objects.requireNonNull(memory.heapLiveBytes())
                                    - Objects.requireNonNull(memory.weightsBytes()))))
                    + " |");
        }
    }
}
