package dev.tensorgauge.examples;

import dev.tensorgauge.Benchmark;
import dev.tensorgauge.model.Precision;
import dev.tensorgauge.onnx.OnnxModel;
import java.nio.file.Path;
import java.util.Map;

/** fp32 or int8, how many threads and workers, and how large a container? Give it the two files. Runs on Java 17. */
public final class Lesson09Onnx {
    public static void main(String[] files) {
        var variants = Map.of(Precision.FP32, Path.of(files[0]), Precision.INT8, Path.of(files[1]));
        var search = Benchmark.of(OnnxModel.of("embedder", variants)).precisions(Precision.FP32, Precision.INT8);
        search.threads(1, 2).callers(1, 2).sequenceLengths(32);
        System.out.println(search.budget("p99<50ms,loss<2%").search());
    }
}
