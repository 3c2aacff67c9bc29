package dev.tensorgauge.examples;

import dev.tensorgauge.Comparison;
import dev.tensorgauge.model.Model;
import java.time.Duration;
import java.util.Arrays;

/** Compares two implementations. They take turns, so the machine's noise falls on both. */
public final class Lesson06IsItFaster {
    public static void main(String[] arguments) {
        Model.SeededInputs<double[]> scores =
                (_, random) -> random.doubles(50_000).toArray();
        Model bySorting = Model.ofSeeded(
                "sort", scores, values -> Arrays.stream(values).sorted().toArray()[values.length - 1]);
        Model byScanning =
                Model.ofSeeded("scan", scores, values -> Arrays.stream(values).max());

        // For a gate in CI, give each side a class path of its own: see docs/gates.md.
        System.out.println(Comparison.of(bySorting, byScanning)
                .threshold(0.05)
                .warmup(20)
                .timePerPair(Duration.ofMillis(100))
                .run());
    }
}
