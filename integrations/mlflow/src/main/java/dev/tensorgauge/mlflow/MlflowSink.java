package dev.tensorgauge.mlflow;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tensorgauge.internal.Optionals;
import dev.tensorgauge.internal.Require;
import dev.tensorgauge.internal.Units;
import dev.tensorgauge.monitor.Finding;
import dev.tensorgauge.monitor.ResourceSnapshot;
import dev.tensorgauge.monitor.Sink;
import dev.tensorgauge.monitor.TrainingEvent;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Sends a training run to an MLflow tracking server: its hyperparameters as parameters, its metrics, step times and
 * resources as metrics, and its findings as tags. Closing it marks the run finished.
 *
 * <pre>{@code
 * TrainingMonitor.builder().sink(MlflowSink.start(URI.create("http://localhost:5000"), "ranker", "first try")).build();
 * }</pre>
 *
 * <p>Credentials come from MLflow's usual variables: MLFLOW_TRACKING_TOKEN, or MLFLOW_TRACKING_USERNAME and _PASSWORD.
 */
public final class MlflowSink implements Sink {
    // The server's limits.
    private static final int METRICS_IN_A_BATCH = 1000;
    private static final int TEXTS_IN_A_BATCH = 100;
    private static final int LONGEST_KEY = 250;
    private static final int LONGEST_TEXT = 5000;

    private final MlflowClient client;
    private final String runId;
    private final List<Map<String, ?>> metrics = new ArrayList<>();

    private MlflowSink(MlflowClient client, String runId) {
        this.client = client;
        this.runId = runId;
    }

    /** Starts a run in an experiment, which is created if need be. A server that can't be reached is an error now. */
    public static MlflowSink start(URI server, String experiment, String runName) throws IOException {
        MlflowClient client = new MlflowClient(server, System.getenv());
        JsonNode created = client.post(
                "runs/create",
                Map.of(
                        "experiment_id", experimentId(client, Require.named(experiment, "the experiment")),
                        "run_name", Require.named(runName, "the run's name"),
                        "start_time", System.currentTimeMillis()));
        return new MlflowSink(client, created.at("/run/info/run_id").asText());
    }

    /** Goes on with a run that had this {@link #runId}. Give the monitor its {@code firstStep} too. */
    public static MlflowSink resume(URI server, String runId) throws IOException {
        MlflowClient client = new MlflowClient(server, System.getenv());
        client.post("runs/update", Map.of("run_id", runId, "status", "RUNNING"));
        return new MlflowSink(client, runId);
    }

    private static String experimentId(MlflowClient client, String name) throws IOException {
        try {
            return client.get("experiments/get-by-name?experiment_name=" + URLEncoder.encode(name, UTF_8))
                    .at("/experiment/experiment_id")
                    .asText();
        } catch (MlflowClient.Refusal refusal) {
            if (!refusal.code.equals("RESOURCE_DOES_NOT_EXIST")) {
                throw refusal;
            }
            return client.post("experiments/create", Map.of("name", name))
                    .path("experiment_id")
                    .asText();
        }
    }

    public String runId() {
        return runId;
    }

    @Override
    public void accept(TrainingEvent event) {
        if (event instanceof TrainingEvent.Metric metric) {
            add(event, metric.key(), metric.value());
        } else if (event instanceof TrainingEvent.Step step) {
            add(event, "time_ms/step", step.durationNanos() / 1e6);
        } else if (event instanceof TrainingEvent.Resources sample) {
            ResourceSnapshot resources = sample.resources();
            add(event, "resources/cpu_utilization", resources.cpuUtilization());
            add(event, "resources/gpu_utilization", resources.gpuUtilization());
            add(event, "resources/memory_fraction", Optionals.boxed(resources.memoryFraction()));
            add(event, "resources/gpu_memory_fraction", Optionals.boxed(resources.gpuMemoryFraction()));
        }
    }

    private void add(TrainingEvent event, String key, @Nullable Double value) {
        if (value != null) {
            metrics.add(Map.of(
                    "key",
                    key(key),
                    "value",
                    value,
                    "timestamp",
                    event.epochNanos() / 1_000_000,
                    "step",
                    event.step()));
        }
    }

    @Override
    public void acceptFinding(Finding finding) throws IOException {
        String key = "finding." + finding.kind() + (finding.subject().isEmpty() ? "" : "." + finding.subject());
        send("tags", List.of(text(key, finding.message())), TEXTS_IN_A_BATCH);
    }

    @Override
    public void acceptHyperparameters(Map<String, String> hyperparameters) throws IOException {
        send(
                "params",
                hyperparameters.entrySet().stream()
                        .<Map<String, ?>>map(each -> text(each.getKey(), each.getValue()))
                        .toList(),
                TEXTS_IN_A_BATCH);
    }

    private static Map<String, ?> text(String key, String value) {
        return Map.of("key", key(key), "value", Units.abridged(value, LONGEST_TEXT));
    }

    /** The server refuses a whole batch for one key with another character, or one that reads as an odd path. */
    private static String key(String key) {
        return Units.abridged(key.replaceAll("[^\\p{L}\\p{N}_./ -]|^/|/$|(?<=/)/|(?<=^|/)\\.", "_"), LONGEST_KEY);
    }

    @Override
    public void flush() throws IOException {
        try {
            send("metrics", metrics, METRICS_IN_A_BATCH);
        } finally {
            metrics.clear();
        }
    }

    private void send(String kind, List<Map<String, ?>> items, int most) throws IOException {
        for (int from = 0; from < items.size(); from += most) {
            client.post(
                    "runs/log-batch",
                    Map.of("run_id", runId, kind, items.subList(from, Math.min(items.size(), from + most))));
        }
    }

    @Override
    public void close() throws IOException {
        flush();
        client.post(
                "runs/update", Map.of("run_id", runId, "status", "FINISHED", "end_time", System.currentTimeMillis()));
    }
}
