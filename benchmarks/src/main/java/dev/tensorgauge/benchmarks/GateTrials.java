package dev.tensorgauge.benchmarks;

import ai.onnxruntime.OrtException;
import dev.tensorgauge.Comparison;
import dev.tensorgauge.engine.Pretrained;
import dev.tensorgauge.internal.Units;
import dev.tensorgauge.model.Model;
import dev.tensorgauge.model.ModelFactory;
import dev.tensorgauge.model.ModelRecipe;
import dev.tensorgauge.model.Precision;
import dev.tensorgauge.model.Shape;
import dev.tensorgauge.report.Change;
import dev.tensorgauge.report.ComparisonReport;
import dev.tensorgauge.report.Verdict;
import dev.tensorgauge.run.Contender;
import dev.tensorgauge.run.ForkOptions;
import dev.tensorgauge.stats.Statistics;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;

/**
 * How often the live gate is right, at its defaults, on the real MiniLM on one thread: with identical code, and with a planted
 * slowdown.
 */
public final class GateTrials implements ModelFactory {
    private static final Shape SHAPE = Shape.of(1, 16);
    private static final int TRIALS = 40;

    private interface Call {
        void run() throws Exception;
    }

    /** Takes a runtime, its MiniLM, and the share of each call's own time for which to spin after it. */
    @Override
    public Model create(List<String> arguments) {
        Call miniLm = arguments.get(0).equals("onnx")
                ? onOnnxRuntime(arguments.get(1))
                : new Ours(arguments.get(1), Precision.FP32, 1, SHAPE)::run;
        double slowdown = Double.parseDouble(arguments.get(2));
        return Model.ofVoid("MiniLM", _ -> miniLm, call -> {
            long start = System.nanoTime();
            call.run();
            long end = System.nanoTime();
            while (System.nanoTime() - end < slowdown * (end - start)) {
                // No onSpinWait: a hypervisor may take that as leave to run others, and slow the next call too.
            }
        });
    }

    private static Call onOnnxRuntime(String file) {
        try {
            OnnxEncoder encoder = new OnnxEncoder(file, 1);
            encoder.feed(Ours.tokens(SHAPE));
            return encoder::run;
        } catch (OrtException e) {
            throw new IllegalStateException("ONNX Runtime could not load " + file, e);
        }
    }

    /** Takes a runtime, and then a count of trials if 40 is not wanted. */
    static void run(List<String> arguments) throws IOException {
        String runtime = arguments.isEmpty() ? "" : arguments.getFirst();
        int trials = arguments.size() > 1 ? Integer.parseInt(arguments.get(1)) : TRIALS;
        switch (runtime) {
            case "onnx" -> count(runtime, PythonPeer.file(Peers.MINILM_ONNX, "onnx/model.onnx"), List.of(), trials);
            case "ours" -> {
                // The forks get the flags that a checkpoint's forks always get.
                ModelRecipe checkpoint = Pretrained.of(Peers.MINILM).recipe().orElseThrow();
                count(runtime, checkpoint.arguments().get(1), checkpoint.jvmFlags(), trials);
            }
            default -> throw new IllegalArgumentException("the runtime is '" + runtime + "'; use onnx or ours");
        }
    }

    private static void count(String runtime, String model, List<String> jvmFlags, int trials) {
        Function<String, Contender> slowedBy = share -> Contender.of(
                new ModelRecipe(GateTrials.class.getName(), List.of(runtime, model, share), jvmFlags),
                ForkOptions.inherited());
        Map<String, Map<Verdict, Integer>> counts = new TreeMap<>();
        for (int trial = 1; trial <= trials; trial++) {
            for (String planted : List.of("0", "0.1")) {
                long start = System.nanoTime();
                ComparisonReport report = Comparison.of(slowedBy.apply("0"), slowedBy.apply(planted))
                        .seed(trial)
                        .run();
                Change change = report.changes().getFirst();
                counts.computeIfAbsent(planted, _ -> new TreeMap<>()).merge(report.verdict(), 1, Integer::sum);
                System.out.println(Units.format(
                        "trial %d, planted %s: %s, ratio %.3f (%.3f-%.3f), pairs scatter by %.1f%%, in %.0f s, from %s; so far %s",
                        trial,
                        planted,
                        report.verdict(),
                        change.ratio(),
                        change.interval().low(),
                        change.interval().high(),
                        100
                                * Math.sqrt(Statistics.variance(change.pairRatios().stream()
                                        .mapToDouble(Math::log)
                                        .toArray())),
                        (System.nanoTime() - start) / 1e9,
                        report.method(),
                        counts));
            }
        }
    }
}
