package dev.tensorgauge.benchmarks;

import static java.util.Objects.requireNonNull;

import dev.tensorgauge.Benchmark;
import dev.tensorgauge.engine.Pretrained;
import dev.tensorgauge.internal.Units;
import dev.tensorgauge.model.Model;
import dev.tensorgauge.report.Relative;
import dev.tensorgauge.report.Result;
import dev.tensorgauge.stats.Statistics;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Sweeps of the real MiniLM against a copy of itself, at the defaults, with turns and without them by turns. */
final class SweepTrials {
    private static final int TRIALS = 20;
    private static final double CLOSE = 1.03;

    private record Trial(Relative relative, double medianMs, double seconds) {}

    private SweepTrials() {}

    /** Takes a count of trials, if 20 is not wanted. */
    static void run(List<String> arguments) {
        int count = arguments.isEmpty() ? TRIALS : Integer.parseInt(arguments.getFirst());
        List<Trial> turns = new ArrayList<>();
        List<Trial> alone = new ArrayList<>();
        for (int trial = 0; trial < count; trial++) {
            for (boolean takesTurns : new boolean[] {trial % 2 == 0, trial % 2 == 1}) {
                Trial found = sweep(trial, takesTurns);
                (takesTurns ? turns : alone).add(found);
                System.out.println(Units.format(
                        "trial %d, %s: %s, %s; median %.2f ms; %.1f s",
                        trial + 1,
                        takesTurns ? "turns" : "alone",
                        found.relative(),
                        found.relative().verdict(),
                        found.medianMs(),
                        found.seconds()));
            }
        }
        summarize("with turns", turns);
        summarize("one after another", alone);
        System.out.println("a row's median, with turns over alone: " + ratios(turns, alone, Trial::medianMs));
        System.out.println("a sweep's time, with turns over alone: " + ratios(turns, alone, Trial::seconds));
    }

    private static Trial sweep(long seed, boolean takesTurns) {
        Model model = Pretrained.of(Peers.MINILM);
        long start = System.nanoTime();
        List<Result> rows = Benchmark.of(model, model)
                .seed(seed)
                .takeTurns(takesTurns)
                .run()
                .results();
        double seconds = (System.nanoTime() - start) / 1e9;
        double medianMs = rows.stream()
                .mapToDouble(row -> requireNonNull(row.latencyMs()).p50())
                .average()
                .orElseThrow();
        return new Trial(requireNonNull(rows.getLast().relative()), medianMs, seconds);
    }

    private static void summarize(String name, List<Trial> trials) {
        double[] speeds =
                trials.stream().mapToDouble(trial -> trial.relative().speed()).toArray();
        System.out.println(name + ": speed " + spread(speeds) + ", within 3% in "
                + Arrays.stream(speeds)
                        .filter(speed -> speed <= CLOSE && speed >= 1 / CLOSE)
                        .count() + " of " + speeds.length
                + "; verdicts "
                + trials.stream()
                        .collect(Collectors.groupingBy(trial -> trial.relative().verdict(), Collectors.counting())));
    }

    private static String ratios(List<Trial> over, List<Trial> under, ToDoubleFunction<Trial> figure) {
        return spread(IntStream.range(0, over.size())
                .mapToDouble(i -> figure.applyAsDouble(over.get(i)) / figure.applyAsDouble(under.get(i)))
                .toArray());
    }

    private static String spread(double[] values) {
        double[] sorted = Statistics.sorted(values);
        return Units.format("%.3f (%.3f-%.3f)", Statistics.median(values), sorted[0], sorted[sorted.length - 1]);
    }
}
