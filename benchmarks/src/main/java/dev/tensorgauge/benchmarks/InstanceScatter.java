package dev.tensorgauge.benchmarks;

import dev.tensorgauge.internal.Units;
import dev.tensorgauge.model.Precision;
import dev.tensorgauge.model.Shape;
import dev.tensorgauge.profile.Section;
import dev.tensorgauge.stats.Statistics;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.DoubleStream;

/**
 * How far apart the instances of one model are in speed, when they share a JVM and so all their compiled code. What is
 * left is where their memory lies. One instance that takes all of the turns shows the method's own noise.
 */
final class InstanceScatter {
    private static final Shape SHAPE = Shape.of(1, 16);
    private static final int INSTANCES = 10;
    private static final int ROUNDS = 100;

    private InstanceScatter() {}

    static void run() throws Exception {
        String file = PythonPeer.file(Peers.MINILM_ONNX, "onnx/model.onnx");
        List<Section.VoidBody<Exception>> ours = new ArrayList<>();
        List<Section.VoidBody<Exception>> theirs = new ArrayList<>();
        for (int i = 0; i < INSTANCES; i++) {
            ours.add(new Ours(Peers.MINILM, Precision.FP32, 1, SHAPE)::run);
            OnnxEncoder encoder = new OnnxEncoder(file, 1);
            encoder.feed(Ours.tokens(SHAPE));
            theirs.add(encoder::run);
        }
        Map<String, List<Section.VoidBody<Exception>>> kinds = new LinkedHashMap<>();
        kinds.put("ours", ours);
        kinds.put("ONNX Runtime", theirs);
        kinds.put("one of ours against itself", Collections.nCopies(INSTANCES, ours.getFirst()));
        Rounds.timing(ours.getFirst());
        for (Map.Entry<String, List<Section.VoidBody<Exception>>> kind : kinds.entrySet()) {
            System.out.println(kind.getKey() + ": " + scatter(kind.getValue()));
        }
    }

    private record Entrant(Section.VoidBody<Exception> call, List<Double> millis) {}

    private static String scatter(List<Section.VoidBody<Exception>> instances) throws Exception {
        List<Entrant> entrants = new ArrayList<>();
        instances.forEach(call -> entrants.add(new Entrant(call, new ArrayList<>())));
        Random order = new Random(1);
        double[] typical = new double[ROUNDS];
        for (int round = 0; round < ROUNDS; round++) {
            Collections.shuffle(entrants, order);
            for (Entrant entrant : entrants) {
                entrant.millis().add(turn(entrant.call()));
            }
            typical[round] = Statistics.median(
                    entrants.stream().mapToDouble(e -> e.millis().getLast()).toArray());
        }
        double[] biases = entrants.stream().mapToDouble(e -> bias(e, typical)).toArray();
        return Units.format(
                "%.2f ms, sd %.2f%%", Statistics.median(typical), 100 * Math.sqrt(Statistics.variance(biases)));
    }

    /** Each turn is held against its own round, so that the machine's slow spells cancel. */
    private static double bias(Entrant entrant, double[] typical) {
        DoubleStream.Builder logs = DoubleStream.builder();
        for (int round = 0; round < ROUNDS; round++) {
            logs.add(Math.log(entrant.millis().get(round) / typical[round]));
        }
        return Statistics.median(logs.build().toArray());
    }

    /** The first calls fill the caches, and are left out. */
    private static double turn(Section.VoidBody<Exception> call) throws Exception {
        call.run();
        call.run();
        long start = System.nanoTime();
        call.run();
        return (System.nanoTime() - start) / 1e6;
    }
}
