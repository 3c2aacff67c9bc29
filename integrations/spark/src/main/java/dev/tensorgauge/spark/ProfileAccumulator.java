package dev.tensorgauge.spark;

import java.io.Serializable;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.util.AccumulatorV2;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;

/**
 * Gathers every task's latency, memory and accuracy on the driver.
 *
 * <pre>{@code
 * ProfileAccumulator profiles = ProfileAccumulator.register(context);
 * rows.foreach(row -> profiles.ofThisTask().latency().time("score", () -> score(row)));
 * profiles.value().latency().stats("score");
 * }</pre>
 *
 * <p>Spark itself drops what a failed task added, but counts a task twice if it succeeds twice, as after a lost executor.
 * So profiles are kept by stage and partition, where a later attempt replaces an earlier.
 */
public final class ProfileAccumulator implements Serializable {
    private static final long serialVersionUID = 1;

    private final Tasks tasks = new Tasks();
    private transient @Nullable TaskProfile profile;

    private ProfileAccumulator() {}

    /** On the driver. */
    public static ProfileAccumulator register(JavaSparkContext context) {
        ProfileAccumulator accumulator = new ProfileAccumulator();
        // Without a name, since Spark would put a named accumulator's whole value in each task's events.
        context.sc().register(accumulator.tasks);
        return accumulator;
    }

    /** On an executor, in the thread of a task. Each call in one task gives the same profile. */
    public synchronized TaskProfile ofThisTask() {
        if (profile != null) {
            return profile;
        }
        TaskContext task = TaskContext.get();
        if (task == null) {
            throw new IllegalStateException(
                    "this thread runs no Spark task; call ofThisTask inside map, foreach or the like");
        }
        TaskProfile begun = new TaskProfile();
        profile = begun;
        task.addTaskCompletionListener((TaskCompletionListener) ended -> tasks.add(Map.entry(
                ended.stageId() + "/" + ended.partitionId(),
                begun.finish(SparkEnv.get().executorId()))));
        return begun;
    }

    /** On the driver: all tasks that have succeeded so far. */
    public ClusterProfile value() {
        return ClusterProfile.of(tasks.value().values());
    }

    public void reset() {
        tasks.reset();
    }

    private static final class Tasks
            extends AccumulatorV2<Map.Entry<String, TaskProfile.Finished>, Map<String, TaskProfile.Finished>> {
        private static final long serialVersionUID = 1;

        // Spark's heartbeat reads it while the task runs.
        private final Map<String, TaskProfile.Finished> byPlace = new ConcurrentHashMap<>();

        @Override
        public boolean isZero() {
            return byPlace.isEmpty();
        }

        @Override
        public Tasks copy() {
            Tasks copy = new Tasks();
            copy.byPlace.putAll(byPlace);
            return copy;
        }

        @Override
        public void reset() {
            byPlace.clear();
        }

        @Override
        public void add(Map.Entry<String, TaskProfile.Finished> task) {
            byPlace.put(task.getKey(), task.getValue());
        }

        @Override
        public void merge(
                AccumulatorV2<Map.Entry<String, TaskProfile.Finished>, Map<String, TaskProfile.Finished>> other) {
            byPlace.putAll(other.value());
        }

        @Override
        public Map<String, TaskProfile.Finished> value() {
            return Map.copyOf(byPlace);
        }
    }
}
