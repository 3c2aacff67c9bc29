package dev.tensorgauge.benchmarks;

import java.util.List;
import java.util.stream.Stream;

/** Picks a benchmark by its name. */
public final class Main {
    public static void main(String[] arguments) throws Exception {
        List<String> rest = Stream.of(arguments).skip(1).toList();
        switch (arguments.length == 0 ? "" : arguments[0]) {
            case "peers" -> Peers.run(rest);
            case "jvms" -> FreshJvms.run();
            case "evaluation" -> EvaluationCost.ofSimilarity(rest);
            case "retrieval" -> EvaluationCost.ofRetrieval();
            case "scale" -> Scale.run();
            case "profiler" -> ProfilerCost.run();
            case "monitor" -> ProfilerCost.ofTheMonitor();
            case "endpoints" -> Endpoints.run(rest);
            case "jmh" -> JmhAgreement.run(rest);
            case "graph" -> GraphBookkeeping.run();
            case "gate" -> GateTrials.run(rest);
            case "sweep" -> SweepTrials.run(rest);
            case "copies" -> Copies.run();
            case "instances" -> InstanceScatter.run();
            default -> {
                System.err.println(
                        "usage: benchmarks/run peers [gemm|encoder|precisions|decoder|w8a8|avx2|load]... | jvms | scale | evaluation PAIRS.csv | retrieval | profiler | monitor | endpoints [timing|streams|chunks|llama]... | jmh [WORKLOAD]... | graph | gate onnx|ours [TRIALS] | sweep [TRIALS] | copies | instances");
                System.exit(2);
            }
        }
    }
}
