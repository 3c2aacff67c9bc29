package dev.tensorgauge.examples;

import static java.nio.charset.StandardCharsets.UTF_8;

import ai.djl.training.DefaultTrainingConfig;
import ai.djl.training.loss.Loss;
import com.sun.net.httpserver.HttpServer;
import dev.tensorgauge.model.Model;
import dev.tensorgauge.model.ModelFactory;
import dev.tensorgauge.model.Precision;
import dev.tensorgauge.model.Shape;
import dev.tensorgauge.monitor.Sink;
import dev.tensorgauge.monitor.TrainingMonitor;
import dev.tensorgauge.monitor.TrainingSnapshot;
import dev.tensorgauge.profile.DeviceProbe;
import dev.tensorgauge.run.Contender;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.io.Serializable;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;

/** What the docs' snippets take as given. Its nested classes hide ours of the same names, only to make runs brief. */
public abstract class Snippet implements Serializable {
    protected static final Model model = Model.of("model", shape -> shape, _ -> work());
    protected static final Model before = model;
    protected static final Model after = model;
    protected static final List<Model> models = List.of(Model.fromFactory(Ranker.class));
    protected static final Net net = new Net();
    protected static final Batch batch = new Batch(4);
    protected static final List<Batch> batches = List.of(batch, batch);
    protected static final Path logs = Path.of("logs");
    protected static final String text = "12";
    protected static final MeterRegistry registry = new SimpleMeterRegistry();
    protected static final TrainingSnapshot earlier = earlierRun();
    protected static final DefaultTrainingConfig config = new DefaultTrainingConfig(Loss.l2Loss());
    protected static final URI trackingServer = URI.create("http://127.0.0.1");
    protected static final Client client = new Client();
    protected static String serverUrl;
    protected static JavaSparkContext spark;
    protected static JavaRDD<String> rows;

    public abstract void run() throws Exception;

    public static void main(String[] snippets) throws Exception {
        Path onnx = Path.of(System.getProperty("tensorgauge.root"), "integrations/onnxruntime/src/test/resources/text");
        for (String file : List.of("onnx/model.onnx", "onnx/model_quantized.onnx", "tokenizer.json")) {
            Files.copy(onnx.resolve(file), Path.of(file).getFileName());
        }
        // A baseline that no machine is slower than.
        AtomicLong now = new AtomicLong();
        Benchmark.of(Model.of("model", shape -> shape, _ -> now.addAndGet(10_000_000_000L)))
                .clock(now::get)
                .run()
                .save(Path.of("baseline.json"));
        for (String build : List.of("old.jar", "new.jar")) {
            Files.createSymbolicLink(
                    Path.of(build),
                    Path.of(Snippet.class
                            .getProtectionDomain()
                            .getCodeSource()
                            .getLocation()
                            .toURI()));
        }
        serverUrl = serveChats();
        try (JavaSparkContext local = new JavaSparkContext(new SparkConf()
                .setMaster("local")
                .setAppName("snippets")
                .set("spark.ui.enabled", "false")
                .set("spark.driver.host", "127.0.0.1"))) {
            spark = local;
            rows = spark.parallelize(List.of("a", "b"));
            for (String snippet : snippets) {
                System.out.println("== " + snippet);
                Class.forName(snippet)
                        .asSubclass(Snippet.class)
                        .getConstructor()
                        .newInstance()
                        .run();
            }
        }
        System.exit(0);
    }

    private static String serveChats() throws IOException {
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            try (exchange) {
                exchange.getRequestBody().readAllBytes();
                exchange.getResponseHeaders().add("Content-Type", "text/event-stream");
                exchange.sendResponseHeaders(200, 0);
                String chunk = "data: {\"choices\": [{\"delta\": {\"content\": \"a\"}}]}\n\n";
                exchange.getResponseBody().write((chunk + chunk + "data: [DONE]\n\n").getBytes(UTF_8));
            }
        });
        server.start();
        return "http://127.0.0.1:" + server.getAddress().getPort() + "/v1";
    }

    private static TrainingSnapshot earlierRun() {
        try (TrainingMonitor monitor = TrainingMonitor.builder().build()) {
            monitor.step(32).close();
            return monitor.snapshot();
        }
    }

    private static double work() {
        return new Random(1).doubles(1000).sum();
    }

    protected static void train() {
        work();
    }

    protected static int parse(String number) {
        return Integer.parseInt(number);
    }

    protected static long hash(String value) {
        return value.hashCode();
    }

    protected static double score(String row) {
        return row.length() + work();
    }

    public record Batch(int size) {}

    public static final class Client {
        public CompletionStage<?> stream(String prompt, int most, Consumer<String> onChunk) {
            return CompletableFuture.runAsync(
                    () -> Stream.of(prompt.split(" ", -1)).limit(most).forEach(onChunk));
        }
    }

    public static final class Net {
        public double forward(Batch input) {
            return input.size() + work();
        }
    }

    public static final class Ranker implements ModelFactory {
        @Override
        public Model create(List<String> arguments) {
            return Model.ofPrecisions(
                    "ranker", Map.of(Precision.FP32, Model.of("ranker", shape -> shape, Shape::hashCode)));
        }
    }

    protected static final class Benchmark {
        public static dev.tensorgauge.Benchmark of(Model model) {
            return dev.tensorgauge.Benchmark.of(model).warmup(1).iterations(100);
        }
    }

    protected static final class Comparison {
        public static dev.tensorgauge.Comparison of(Model baseline, Model candidate) {
            return of(Contender.of(baseline), Contender.of(candidate));
        }

        public static dev.tensorgauge.Comparison of(Contender baseline, Contender candidate) {
            return dev.tensorgauge.Comparison.of(baseline, candidate)
                    .pairs(5)
                    .warmup(1)
                    .timePerPair(Duration.ofMillis(1));
        }
    }

    /** The real sink is tested in its own module, on a real server. */
    protected static final class MlflowSink {
        public static Sink start(URI server, String experiment, String runName) {
            return _ -> {};
        }
    }

    /** CI has no GPU; the real probe is tested on the CUDA backend's test double. */
    protected static final class CudaProbe {
        public static DeviceProbe of(int ordinal) {
            return () -> "device " + ordinal;
        }
    }
}
