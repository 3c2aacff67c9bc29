package dev.tensorgauge.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpServer;
import dev.tensorgauge.engine.kit.Tiny;
import dev.tensorgauge.internal.Json;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The command, against a server on loopback that says three words in two chunks, and tells no usage. */
class ServedModelTest {
    private static final String EVENTS = """
            data: {"choices": [{"delta": {"content": "hello world"}}]}

            data: {"choices": [{"delta": {"content": " again"}}]}

            data: [DONE]

            """;

    private final List<String> requests = new CopyOnWriteArrayList<>();
    private HttpServer server;
    private String model;

    @TempDir
    Path folder;

    @BeforeEach
    void serve() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            try (exchange) {
                requests.add(exchange.getRequestURI() + " "
                        + exchange.getRequestHeaders().getFirst("X-Team") + " "
                        + new String(exchange.getRequestBody().readAllBytes(), UTF_8));
                exchange.getResponseHeaders().add("Content-Type", "text/event-stream");
                exchange.sendResponseHeaders(200, 0);
                exchange.getResponseBody().write(EVENTS.getBytes(UTF_8));
            }
        });
        server.start();
        model = "openai:http://127.0.0.1:" + server.getAddress().getPort() + "/v1";
    }

    @AfterEach
    void stop() {
        server.stop(0);
    }

    @Test
    void aTokenizerCountsWhereTheServerDoesNot() throws IOException {
        ObjectNode tokenizer = (ObjectNode)
                Json.parse(Files.readString(Tiny.folder("bert").resolve("tokenizer.json")), "the tokenizer");
        tokenizer.set("post_processor", Json.parse("""
                {"type": "BertProcessing", "cls": ["[CLS]", 2], "sep": ["[SEP]", 3]}""", "the processor"));

        JsonNode tokens = Run.of(
                        "bench " + model + "#m --tokenizer {} --texts {} --verbatim --warmup 0 --iterations 4 -f json",
                        Files.writeString(folder.resolve("tokenizer.json"), tokenizer.toString()),
                        Files.writeString(folder.resolve("texts.txt"), "the cat sat\n"))
                .expect(0)
                .json()
                .at("/results/0/serving/tokens");

        // Each word is one token. A prompt has the two special ones too, and an answer has neither.
        assertThat(tokens.toString()).isEqualTo("{\"source\":\"tokenizer\",\"samples\":4,\"prompt\":20,\"output\":12}");
    }

    @Test
    void aGateOfTwoServersIgnoresNoFlag() {
        String gate = "gate " + model + "#a " + model + "#b --warmup 0 --pairs 5 --time-per-pair 50ms ";

        assertThat(Run.of(gate + "--new-precision int8").expect(2).err()).contains("int8");
        assertThat(Run.of(gate + "--new-flag=-XX:+NoSuchFlag").err()).contains("NoSuchFlag");
    }

    @Test
    void theFlagsReachTheRequestsOfEachEndpoint() {
        Run.of("bench " + model + " " + model + " --served-model a --served-model b --api completions --generate 7"
                        + " --force-length --http-header X-Team:search --body {\"seed\":1} --warmup 0 --iterations 5"
                        + " --max-requests 3")
                .expect(0);

        assertThat(requests)
                .hasSize(6)
                .allSatisfy(request -> assertThat(request)
                        .startsWith("/v1/completions search ")
                        .contains("\"max_tokens\":7", "\"ignore_eos\":true", "\"seed\":1"))
                .filteredOn(request -> request.contains("\"model\":\"b\""))
                .hasSize(3);
    }
}
