package dev.tensorgauge.examples;

import dev.tensorgauge.Benchmark;
import dev.tensorgauge.model.Model;
import java.security.MessageDigest;
import java.util.Arrays;

/** Gets token figures for a generator of your own. */
public final class Lesson05Streaming {
    public static void main(String[] arguments) {
        Model babbler = Model.ofStreaming(
                "babbler", shape -> new byte[1000 * shape.sequenceLength()], (prompt, count, sink) -> {
                    MessageDigest digest = MessageDigest.getInstance("SHA-256");
                    byte[] state = digest.digest(prompt);
                    for (int token = 0; token < count; token++) {
                        state = digest.digest(Arrays.copyOf(state, 20_000));
                        // All that the harness needs to hear.
                        sink.token();
                    }
                });

        System.out.println(Benchmark.of(babbler)
                .sequenceLengths(512)
                .generate(32)
                .warmup(50)
                .iterations(100)
                .run()
                .format("details"));
    }
}
