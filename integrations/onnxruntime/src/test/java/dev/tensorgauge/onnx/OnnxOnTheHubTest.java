package dev.tensorgauge.onnx;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import dev.tensorgauge.Benchmark;
import dev.tensorgauge.Comparison;
import dev.tensorgauge.LabelledData;
import dev.tensorgauge.hub.HubSettings;
import dev.tensorgauge.internal.TextFiles;
import dev.tensorgauge.model.Example;
import dev.tensorgauge.report.Result;
import dev.tensorgauge.run.Contender;
import dev.tensorgauge.run.ForkOptions;
import dev.tensorgauge.text.SentenceSetup;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Against a hub that is mocked on loopback. */
class OnnxOnTheHubTest {
    private static final Path MODELS = Path.of("src/test/resources");

    @TempDir
    Path cache;

    private final Map<String, byte[]> files = new ConcurrentHashMap<>();
    private HttpServer hub;

    @BeforeEach
    void start() throws IOException {
        hub = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        hub.createContext("/", exchange -> {
            try (exchange) {
                byte[] body = files.get(exchange.getRequestURI()
                        .getPath()
                        .replaceFirst("/resolve/\\w+", "")
                        .substring(1));
                exchange.getResponseHeaders().set("X-Repo-Commit", "a".repeat(40));
                if (body == null) {
                    exchange.getResponseHeaders().set("X-Error-Code", "EntryNotFound");
                    exchange.sendResponseHeaders(404, -1);
                    return;
                }
                exchange.getResponseHeaders()
                        .set(
                                "ETag",
                                HexFormat.of()
                                        .formatHex(MessageDigest.getInstance("SHA-256")
                                                .digest(body)));
                exchange.getResponseHeaders().set("Content-Length", "" + body.length);
                boolean isHead = exchange.getRequestMethod().equals("HEAD");
                exchange.sendResponseHeaders(200, isHead ? -1 : body.length);
                exchange.getResponseBody().write(body, 0, isHead ? 0 : body.length);
            } catch (NoSuchAlgorithmException e) {
                throw new IllegalStateException(e);
            }
        });
        hub.start();
    }

    @AfterEach
    void stop() {
        hub.stop(0);
    }

    private void publish(String name, String resource) throws IOException {
        files.put(name, Files.readAllBytes(MODELS.resolve(resource)));
    }

    private OnnxModel find(String model) {
        return OnnxNaming.read(
                model,
                new HubSettings(Map.of(
                        "HF_ENDPOINT",
                        "http://127.0.0.1:" + hub.getAddress().getPort(),
                        "HF_HUB_CACHE",
                        cache.toString(),
                        "HF_TOKEN",
                        "none")),
                false);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"acme/image/onnx/image.onnx", "https://huggingface.co/acme/image/blob/main/onnx/image.onnx"})
    void aFileComesWithItsExternalData(String model) throws IOException {
        publish("acme/image/onnx/image.onnx", "image.onnx");
        assertThatThrownBy(() -> find(model)).hasMessageContaining("has no onnx/image.weights");
        TextFiles.deleteTree(cache.resolve("models--acme--image"));
        publish("acme/image/onnx/image.weights", "image.weights");

        Result row = Benchmark.of(find(model))
                .warmup(0)
                .iterations(1)
                .run()
                .results()
                .get(0);

        assertThat(row.memory().weightsBytes())
                .isEqualTo(
                        files.values().stream().mapToLong(bytes -> bytes.length).sum());
    }

    @Test
    void aSweepAndAGateSayThatTheCacheStoodInForTheHub() throws IOException {
        publish("acme/image/image.onnx", "image.onnx");
        publish("acme/image/image.weights", "image.weights");
        OnnxModel confirmed = find("acme/image/image.onnx");
        hub.stop(0);
        OnnxModel cached = find("acme/image/image.onnx");

        List<Result> rows = Benchmark.of(confirmed.named("confirmed"), cached.named("cached"))
                .warmup(0)
                .iterations(1)
                .run()
                .results();
        assertThat(rows.get(0).warnings()).noneMatch(each -> each.contains("the hub"));
        assertThat(rows.get(1).warnings()).anyMatch(each -> each.startsWith("the hub was out of reach"));
        assertThat(cached.recipe()).isEqualTo(confirmed.recipe());
        assertThat(Comparison.of(Contender.of(confirmed), Contender.of(cached).withJvm(ForkOptions.inherited()))
                        .pairs(5)
                        .warmup(0)
                        .timePerPair(Duration.ofMillis(1))
                        .run()
                        .warnings())
                .anyMatch(each -> each.startsWith("the hub was out of reach"));
    }

    @ParameterizedTest
    @CsvSource({
        "acme/text, 3, ''",
        "acme/original, 3, 'as in acme/original, which its config names'",
        "acme/other, 0, cut at 512 tokens"
    })
    void textsAreCutAsItsOwnFilesSayOrElseThoseOfItsOriginal(String withSentenceFiles, int cut, String warning)
            throws IOException {
        publish("acme/text/onnx/model.onnx", "text/onnx/model.onnx");
        publish("acme/text/tokenizer.json", "text/tokenizer.json");
        files.put("acme/text/config.json", "{\"_name_or_path\": \"acme/original\"}".getBytes(UTF_8));
        files.putIfAbsent(withSentenceFiles + "/config.json", "{}".getBytes(UTF_8));
        files.put(withSentenceFiles + "/sentence_bert_config.json", "{\"max_seq_length\": 4}".getBytes(UTF_8));
        SentenceSetup.PLAIN_MEAN
                .asFiles()
                .forEach((name, text) -> files.put(withSentenceFiles + "/" + name, text.getBytes(UTF_8)));
        List<Example> pairs = Stream.of("the", "a", "of")
                .map(word -> Example.ofPair(word, (word + " it ").repeat(5), word.length()))
                .toList();

        Result row = Benchmark.of(
                        find("acme/text/onnx/model.onnx").recipe().orElseThrow().build())
                .data(LabelledData.of(pairs))
                .warmup(0)
                .iterations(1)
                .run()
                .results()
                .get(0);

        assertThat(row.quality().data().truncated()).isEqualTo(cut);
        assertThat(row.warnings())
                .filteredOn(each -> each.contains("sentence-transformers"))
                .hasSize(warning.isEmpty() ? 0 : 1)
                .allMatch(each -> each.contains(warning));
    }
}
