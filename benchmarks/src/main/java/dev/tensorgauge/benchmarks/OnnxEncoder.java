package dev.tensorgauge.benchmarks;

import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A BERT in ONNX Runtime, at its best settings: every graph optimization, and spinning threads. */
final class OnnxEncoder implements AutoCloseable {
    private final OrtEnvironment environment = OrtEnvironment.getEnvironment();
    private final OrtSession session;
    private final Map<String, OnnxTensor> inputs = new HashMap<>();

    OnnxEncoder(String file, int threads) throws OrtException {
        environment.setTelemetry(false);
        try (OrtSession.SessionOptions options = new OrtSession.SessionOptions()) {
            options.setIntraOpNumThreads(threads);
            options.setOptimizationLevel(OrtSession.SessionOptions.OptLevel.ALL_OPT);
            session = environment.createSession(file, options);
        }
    }

    void feed(int[][] ids) throws OrtException {
        inputs.values().forEach(OnnxTensor::close);
        for (String name : session.getInputNames()) {
            long[][] values = Stream.of(ids)
                    .map(row -> IntStream.of(row)
                            .mapToLong(id -> name.equals("input_ids") ? id : name.equals("attention_mask") ? 1 : 0)
                            .toArray())
                    .toArray(long[][]::new);
            inputs.put(name, OnnxTensor.createTensor(environment, values));
        }
    }

    void run() throws OrtException {
        session.run(inputs).close();
    }

    /** The mean of the first sequence's hidden states. */
    float[] embedding() throws OrtException {
        try (OrtSession.Result result = session.run(inputs)) {
            float[][] states = ((float[][][]) result.get(0).getValue())[0];
            float[] mean = new float[states[0].length];
            for (float[] state : states) {
                IntStream.range(0, mean.length).forEach(i -> mean[i] += state[i] / states.length);
            }
            return mean;
        }
    }

    @Override
    public void close() throws OrtException {
        inputs.values().forEach(OnnxTensor::close);
        session.close();
    }
}
