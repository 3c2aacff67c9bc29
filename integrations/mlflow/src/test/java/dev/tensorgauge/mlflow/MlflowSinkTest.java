package dev.tensorgauge.mlflow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tensorgauge.monitor.TrainingMonitor;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

class MlflowSinkTest {
    private static int freePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }

    @Test
    void aServerThatIsDownOrAnAddressWithAPasswordIsRefusedAtOnce() throws IOException {
        URI down = URI.create("http://127.0.0.1:" + freePort());
        assertThatThrownBy(() -> MlflowSink.start(down, "e", "r"))
                .isInstanceOf(IOException.class)
                .hasMessageContaining("check that it is running");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> MlflowSink.start(URI.create("http://me:secret@127.0.0.1"), "e", "r"))
                .withMessageNotContaining("secret");
    }

    /** The variable MLFLOW names the server's program, which .ci/run installs. */
    @Test
    @Tag("slow")
    @Timeout(300)
    void aRealServerHasTheRunAndItsResumption(@TempDir Path folder) throws Exception {
        assumeTrue(System.getenv("MLFLOW") != null, "MLFLOW is not set");
        int port = freePort();
        ProcessBuilder command = new ProcessBuilder(
                        System.getenv("MLFLOW"),
                        "server",
                        "--host",
                        "127.0.0.1",
                        "--port",
                        "" + port,
                        "--workers",
                        "1",
                        "--backend-store-uri",
                        "sqlite:///runs.db")
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(folder.resolve("log").toFile());
        command.environment()
                .putAll(Map.of(
                        "MLFLOW_DISABLE_TELEMETRY",
                        "true",
                        "DO_NOT_TRACK",
                        "true",
                        "MLFLOW_SERVER_ENABLE_JOB_EXECUTION",
                        "false"));
        Process server = command.start();
        try {
            while (!Files.readString(folder.resolve("log")).contains("Uvicorn running")) {
                assertThat(server.isAlive())
                        .as(Files.readString(folder.resolve("log")))
                        .isTrue();
                Thread.sleep(200);
            }
            checkAgainst(URI.create("http://127.0.0.1:" + port + "/"));
        } finally {
            server.descendants().forEach(ProcessHandle::destroyForcibly);
            server.destroyForcibly().waitFor();
        }
    }

    private static void checkAgainst(URI server) throws IOException {
        MlflowSink sink = MlflowSink.start(server, "a & b", "first");
        TrainingMonitor monitor = TrainingMonitor.builder()
                .sink(sink)
                .hyperparameter("rate", 0.01)
                .build();
        for (int step = 1; step <= 1200; step++) {
            monitor.step(8).close();
            monitor.record("loss", 1.0 / step);
        }
        monitor.record("../top@5 (%)", Double.NaN);
        monitor.close();
        assertThat(monitor.snapshot().lostEvents())
                .as(monitor.snapshot().warnings().toString())
                .isZero();
        try (TrainingMonitor resumed = TrainingMonitor.builder()
                .sink(MlflowSink.resume(server, sink.runId()))
                .firstStep(1201)
                .build()) {
            resumed.step(8).close();
            resumed.record("loss", 7);
        }

        MlflowClient client = new MlflowClient(server, Map.of());
        JsonNode run = client.get("runs/get?run_id=" + sink.runId()).path("run");
        assertThat(run.at("/info/status").asText()).isEqualTo("FINISHED");
        assertThat(run.at("/data/params").toString()).isEqualTo("[{\"key\":\"rate\",\"value\":\"0.01\"}]");
        assertThat(run.at("/data/tags").toString()).contains("finding.non_finite", "became NaN at step 1200");
        assertThat(run.at("/data/metrics").toString()).contains("_./top_5 ___", "NaN");
        assertThat(client.get("metrics/get-history?metric_key=loss&max_results=5000&run_id=" + sink.runId())
                        .path("metrics"))
                .extracting(
                        point -> point.path("step").asInt(),
                        point -> point.path("value").asDouble())
                .hasSize(1201)
                .contains(tuple(1, 1.0), tuple(1000, 0.001), tuple(1201, 7.0));
        MlflowSink.start(server, "a & b", "second").close();
    }
}
