package dev.tensorgauge.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tensorgauge.Benchmark;
import dev.tensorgauge.internal.Host;
import dev.tensorgauge.internal.Json;
import dev.tensorgauge.internal.TextFiles;
import dev.tensorgauge.internal.Units;
import dev.tensorgauge.openai.Endpoint;
import dev.tensorgauge.profile.GenerateTimes;
import dev.tensorgauge.profile.LatencyStats;
import dev.tensorgauge.report.RequestTimes;
import dev.tensorgauge.report.Result;
import dev.tensorgauge.report.Serving;
import dev.tensorgauge.run.ForkOptions;
import dev.tensorgauge.run.Texts;
import dev.tensorgauge.stats.Statistics;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The client of servers: against a mock of known timing, and beside AIPerf, which the variable AIPERF names. */
final class Endpoints {
    private static final int ROUNDS = 5;
    private static final int REQUESTS = 12;
    private static final int NEW_TOKENS = 32;

    private Endpoints() {}

    static void run(List<String> parts) throws IOException {
        Predicate<String> wanted = part -> parts.isEmpty() || parts.contains(part);
        Process mock = new ProcessBuilder(
                        ForkOptions.inherited().java().toString(),
                        "-cp",
                        System.getProperty("java.class.path"),
                        TimedMock.class.getName())
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        try {
            String url = "http://127.0.0.1:" + mock.inputReader().readLine();
            if (wanted.test("timing")) {
                timing(url);
            }
            if (wanted.test("streams")) {
                streams(url);
            }
            if (wanted.test("chunks")) {
                chunks(url + "/0/0");
            }
            if (wanted.test("llama")) {
                llama(variable("LLAMA_URL", "run this under tools/with-llama-server.sh"));
            }
        } finally {
            mock.destroy();
        }
    }

    private static String variable(String name, String remedy) {
        return Optional.ofNullable(System.getenv(name))
                .orElseThrow(() -> new IllegalArgumentException(name + " is not set; " + remedy));
    }

    private static Result row(Benchmark benchmark) {
        return benchmark.run().results().getFirst();
    }

    private static double millis(@Nullable LatencyStats stats) {
        return requireNonNull(stats).median().toNanos() / 1e6;
    }

    private static Serving.Tokens tokens(Result row) {
        return requireNonNull(requireNonNull(row.serving()).tokens());
    }

    private static String describe(Result row) {
        GenerateTimes times = requireNonNull(row.generate());
        return Units.format(
                "first token %.2f ms, %.3f ms a token, %s tokens each in %d requests, errors %s",
                millis(times.timeToFirstToken()),
                millis(times.timePerOutputToken()),
                tokens(row).outputEach(),
                row.iterations(),
                requireNonNull(row.serving()).errors());
    }

    /** The mock and the kernel take time too, so what a bare socket sees stands beside ours. */
    private static void timing(String url) throws IOException {
        for (String millis : List.of("200/20", "20/2")) {
            URI base = URI.create(url + "/" + millis + "/v1");
            Result row = row(Benchmark.of(Endpoint.of(base.toString(), "mock")).generate(20));
            System.out.println(Units.format(
                    "true %s ms: %s; a bare socket's first token %.2f ms", millis, describe(row), bareMillis(base)));
        }
    }

    private static double bareMillis(URI base) throws IOException {
        byte[] request = ("POST " + base.getPath() + " HTTP/1.1\r\n\r\n").getBytes(UTF_8);
        double[] millis = new double[REQUESTS];
        try (Socket socket = new Socket(base.getHost(), base.getPort())) {
            BufferedReader in = new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8));
            for (int i = 0; i < millis.length; i++) {
                long start = System.nanoTime();
                socket.getOutputStream().write(request);
                for (String line = in.readLine(); !line.contains("[DONE]"); line = in.readLine()) {
                    millis[i] = line.contains("delta") ? (System.nanoTime() - start) / 1e6 : millis[i];
                }
            }
        }
        return Statistics.median(millis);
    }

    /** Each stream lasts 5.15 s, so about 1,080 are under way. The first run meets the JIT, in the mock too. */
    private static void streams(String url) {
        for (String run : List.of("cold", "warm")) {
            Result row = row(Benchmark.of(Endpoint.of(url + "/200/50/v1", "mock"))
                    .generate(100)
                    .rates(210)
                    .measureFor(Duration.ofSeconds(30)));
            Serving served = requireNonNull(row.serving());
            System.out.println(Units.format(
                    "%s, true 200/50 ms: %s; p99 of the first token %.1f ms, %d streams at once, lag p99 %.2f ms, peak RSS %s; %s",
                    run,
                    describe(row),
                    requireNonNull(requireNonNull(row.generate()).timeToFirstToken())
                                    .p99()
                                    .toNanos()
                            / 1e6,
                    served.mostInFlight(),
                    served.lagP99Ms(),
                    Units.bytes(requireNonNull(Host.resident().peak()).doubleValue()),
                    row.warnings()));
        }
    }

    private static void chunks(String url) throws IOException {
        for (int callers : new int[] {1, 4, 16}) {
            Result ours = row(Benchmark.of(Endpoint.of(url + "/v1", "mock"))
                    .generate(1000)
                    .callers(callers));
            JsonNode theirs = aiperf(
                    url, "--concurrency", "" + callers, "--request-count", "200", "--isl", "128", "--osl", "1000");
            System.out.println(Units.format(
                    "%d callers: %.0f chunks/s, and AIPerf %.0f",
                    callers,
                    requireNonNull(ours.throughputSamplesPerSec())
                            * tokens(ours).outputEach(),
                    theirs.at("/output_token_throughput/avg").asDouble()));
        }
    }

    /** Both send the same prompts, with the server's cache off. */
    private static void llama(String url) throws IOException {
        List<String> prompts = Texts.builtIn().subList(0, REQUESTS);
        Path file = Files.write(
                Files.createTempFile("prompts", ".jsonl"),
                prompts.stream().map(text -> Json.write(Map.of("text", text))).toList());
        String body = "{\"temperature\": 0, \"cache_prompt\": false, \"ignore_eos\": true}";
        List<String> figures = List.of("time_to_first_token", "inter_token_latency", "request_latency");
        double[][] ratios = new double[figures.size()][ROUNDS];
        for (int round = 0; round < ROUNDS; round++) {
            Result ours =
                    row(Benchmark.of(Endpoint.of(url, "smollm2").verbatim().withBody(body))
                            .texts(prompts)
                            .generate(NEW_TOKENS)
                            .warmup(1)
                            .iterations(REQUESTS));
            JsonNode theirs = aiperf(
                    url.replaceFirst("/v1$", ""),
                    "--concurrency",
                    "1",
                    "--request-count",
                    "" + REQUESTS,
                    // On a pooled connection that llama-server has closed, AIPerf would lose a request.
                    "--connection-reuse-strategy",
                    "never",
                    "--input-file",
                    file.toString(),
                    "--custom-dataset-type",
                    "single_turn",
                    "--dataset-sampling-strategy",
                    "sequential",
                    "--extra-inputs",
                    body.replace("}", ", \"max_tokens\": " + NEW_TOKENS + "}"));
            RequestTimes times = requireNonNull(requireNonNull(ours.serving()).times());
            List<List<Long>> series = List.of(times.firstToken(), times.perToken(), times.latency());
            StringBuilder line = new StringBuilder();
            for (int figure = 0; figure < figures.size(); figure++) {
                double median = Statistics.median(series.get(figure).stream()
                        .mapToDouble(nanos -> nanos / 1e6)
                        .toArray());
                double other = theirs.path(figures.get(figure)).path("p50").asDouble();
                ratios[figure][round] = median / other;
                line.append(Units.format("%s %.1f / %.1f ms; ", figures.get(figure), median, other));
            }
            int answered = theirs.at("/request_count/avg").asInt();
            System.out.println(line
                    + Units.format(
                            "tokens in %d / %.0f, out %d / %.0f",
                            tokens(ours).prompt(),
                            answered * theirs.at("/input_sequence_length/avg").asDouble(),
                            tokens(ours).output(),
                            answered * theirs.at("/output_sequence_length/avg").asDouble()));
        }
        for (int figure = 0; figure < figures.size(); figure++) {
            System.out.println(Units.format(
                    "%s, ours over AIPerf's: %.3f", figures.get(figure), Statistics.median(ratios[figure])));
        }
        Files.delete(file);
    }

    private static JsonNode aiperf(String url, String... flags) throws IOException {
        Path folder = Files.createTempDirectory("aiperf");
        // Left on, its two collectors would call other addresses than the one given.
        List<String> command = new ArrayList<>(List.of(
                variable("AIPERF", "pip install aiperf, and name its program there"),
                "profile",
                "--model",
                "smollm2",
                "--url",
                url,
                "--endpoint-type",
                "chat",
                "--streaming",
                "--use-server-token-count",
                "--tokenizer",
                "HuggingFaceTB/SmolLM2-135M-Instruct",
                "--no-gpu-telemetry",
                "--no-server-metrics",
                "--ui",
                "none",
                "--artifact-dir",
                folder.toString()));
        command.addAll(List.of(flags));
        Process process = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .start();
        String printed = new String(process.getInputStream().readAllBytes(), UTF_8);
        if (process.onExit().join().exitValue() != 0) {
            throw new IOException(printed);
        }
        JsonNode result = Json.parse(Files.readString(folder.resolve("profile_export_aiperf.json")), "AIPerf's result");
        TextFiles.deleteTree(folder);
        return result;
    }
}
