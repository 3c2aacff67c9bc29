package dev.tensorgauge.engine.backend;

import dev.tensorgauge.engine.graph.Stage;
import dev.tensorgauge.engine.graph.Tensor;

/** A compiled graph with its buffers, to be run many times by one thread at a time. Once warm it allocates nothing. */
public interface Plan extends AutoCloseable {
    void write(Tensor input, float[] values);

    void write(Tensor input, int[] values);

    /** Returns when the stage's work is complete. */
    void run(Stage stage);

    /** Runs a stage with a timer on each node, and returns their nanoseconds. */
    long[] profile(Stage stage);

    /** Copies an input or an output into the start of an array. */
    void read(Tensor tensor, float[] into);

    void read(Tensor tensor, int[] into);

    @Override
    void close();
}
