package dev.tensorgauge.onnx;

import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OnnxValue;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import java.nio.FloatBuffer;
import java.util.Map;

/** The output that precisions are compared by, copied out of the runtime: the model's own embedding, or else its first floats. */
record Floats(String name, long[] shape, float[] values) {

    static Floats of(SharedSession session, InputMaker.Feed feed) throws OrtException {
        try (feed;
                OrtSession.Result result = session.run(feed.tensors())) {
            Floats chosen = null;
            for (Map.Entry<String, OnnxValue> each : result) {
                if ((chosen == null || each.getKey().equals("sentence_embedding"))
                        && each.getValue() instanceof OnnxTensor tensor) {
                    FloatBuffer floats = tensor.getFloatBuffer();
                    if (floats != null) {
                        chosen = new Floats(each.getKey(), tensor.getInfo().getShape(), new float[floats.remaining()]);
                        floats.get(chosen.values);
                    }
                }
            }
            if (chosen == null) {
                throw new UnsupportedOperationException("the model has no output of floats to compare");
            }
            return chosen;
        }
    }
}
