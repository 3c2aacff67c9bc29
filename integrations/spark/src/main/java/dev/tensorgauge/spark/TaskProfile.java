package dev.tensorgauge.spark;

import dev.tensorgauge.profile.AccuracyMeter;
import dev.tensorgauge.profile.LatencyProfiler;
import dev.tensorgauge.profile.MemoryProfiler;
import java.io.Serializable;

/** The profilers of one Spark task. When it ends, what they hold goes to the driver, with the executor's memory. */
public final class TaskProfile {
    private final LatencyProfiler latency = new LatencyProfiler();
    private final AccuracyMeter accuracy = new AccuracyMeter();
    private final MemoryProfiler memory = new MemoryProfiler();

    TaskProfile() {}

    public LatencyProfiler latency() {
        return latency;
    }

    public AccuracyMeter accuracy() {
        return accuracy;
    }

    /** As JSON, which survives any serializer. */
    record Finished(String executor, String latency, String accuracy, String memory) implements Serializable {}

    Finished finish(String executor) {
        memory.close();
        return new Finished(
                executor,
                latency.snapshot().toJson(),
                accuracy.snapshot().toJson(),
                memory.summary().toJson());
    }
}
