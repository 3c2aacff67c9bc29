package dev.tensorgauge.openai;

import static dev.tensorgauge.openai.MockServer.CHUNK;
import static dev.tensorgauge.openai.MockServer.END;
import static dev.tensorgauge.openai.MockServer.more;
import static dev.tensorgauge.openai.MockServer.reply;
import static dev.tensorgauge.openai.MockServer.stream;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tensorgauge.Benchmark;
import dev.tensorgauge.internal.Json;
import dev.tensorgauge.model.Model;
import dev.tensorgauge.model.TokenSource;
import dev.tensorgauge.report.BudgetCheck;
import dev.tensorgauge.report.Report;
import dev.tensorgauge.report.ReportWriter;
import dev.tensorgauge.report.Result;
import dev.tensorgauge.report.Serving;
import dev.tensorgauge.report.Status;
import dev.tensorgauge.run.Prices;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(120)
class EndpointTest {
    private static final String KEY = "sk-a-secret-key";

    @AutoClose
    private final MockServer server = new MockServer();

    private final Endpoint endpoint =
            Endpoint.of(server.url(), "tiny").withEnvironment(Map.of("OPENAI_API_KEY", KEY)::get);

    @TempDir
    Path folder;

    EndpointTest() throws IOException {}

    private static Benchmark brief(Model model) {
        return Benchmark.of(model).warmup(0).iterations(10);
    }

    private static Result row(Benchmark benchmark) {
        return benchmark.run().results().get(0);
    }

    @Test
    void byDefaultItStreamsChatAndShowsNoMemoryOfItsOwn() {
        Report report = brief(endpoint)
                .prices(Prices.ofMillionTokens(1, 4))
                .journal(folder.resolve("journal"))
                .run();
        Result row = report.results().get(0);

        assertThat(server.exchanges).hasSize(10).allSatisfy(request -> {
            assertThat(request.getRequestURI()).hasPath("/v1/chat/completions");
            assertThat(request.getRequestHeaders().getFirst("Authorization")).isEqualTo("Bearer " + KEY);
        });
        assertThat(server.bodies.get(0).toString())
                .contains("\"model\":\"tiny\"", "\"max_tokens\":128", "\"stream\":true", "\"include_usage\":true")
                .doesNotContain("ignore_eos");
        assertThat(row.serving().tokens()).isEqualTo(new Serving.Tokens(TokenSource.USAGE, 10, 100L, 50));
        assertThat(row.serving().costPerMillionTokens()).isEqualTo((10 * 1 + 5 * 4) / 5.0);
        assertThat(row.memory()).isNull();
        assertThat(ReportWriter.all())
                .allSatisfy(writer -> assertThat(writer.write(report)).doesNotContain(KEY));
        assertThat(folder.resolve("journal")).content().doesNotContain(KEY);
        assertThat(endpoint.recipe().orElseThrow().toString()).doesNotContain(KEY);
    }

    @Test
    void noPromptOfAnyRowOrRunIsInThePrefixCache() {
        for (int run = 0; run < 2; run++) {
            brief(endpoint).callers(1, 2).run();
            brief(endpoint).texts(List.of("the same text")).run();
        }
        assertThat(server.prompts())
                .hasSize(60)
                .extracting(prompt -> List.of(prompt.split(" ", -1)).subList(0, 5))
                .doesNotHaveDuplicates();
        assertThat(server.prompts())
                .filteredOn(prompt -> prompt.endsWith(") the same text"))
                .hasSize(20);
    }

    @Test
    void syntheticPromptsHaveTheirSpreadAndTheirCommonPrefix() {
        brief(endpoint.withInputSpread(0.2)
                        .withOutputSpread(0.5)
                        .withCommonPrefix(0.5)
                        .withForcedLength())
                .sequenceLengths(100)
                .generate(40)
                .iterations(100)
                .run();
        List<List<String>> words = server.prompts().stream()
                .map(prompt -> List.of(prompt.split(" ", -1)))
                .toList();
        assertThat(words)
                .extracting(List::size)
                .allMatch(size -> size >= 80 && size <= 120)
                .anyMatch(size -> size < 85)
                .anyMatch(size -> size > 115);
        assertThat(words.stream().map(prompt -> prompt.subList(0, 50)).distinct())
                .hasSize(1);
        assertThat(words).extracting(prompt -> prompt.subList(50, 55)).doesNotHaveDuplicates();
        assertThat(server.bodies)
                .extracting(body -> body.path("max_tokens").asInt())
                .allMatch(most -> most >= 20 && most <= 40)
                .contains(21, 40);
        assertThat(server.bodies).allMatch(body -> body.path("ignore_eos").asBoolean());
    }

    @Test
    void conversationsHeadersAndFieldsAreSentAsGiven() throws IOException {
        Path chats = Files.writeString(folder.resolve("chats.jsonl"), """
                {"messages": [{"role": "system", "content": "s"}, {"role": "user", "content": "u"}, {"role": "assistant", "content": "a"}]}
                {"conversations": [{"from": "human", "value": "h"}, {"from": "gpt", "value": "g"}, {"from": "human", "value": "i"}]}
                """);
        brief(endpoint.withConversations(chats)
                        .verbatim()
                        .withHeader("api-key", "${KEY}")
                        .withBody("{\"seed\": 1, \"stream_options\": null, \"max_completion_tokens\": 0}"))
                .generate(9)
                .run();

        assertThat(server.bodies.get(0).findValuesAsText("content")).containsExactly("s", "u");
        assertThat(server.bodies.get(1).findValuesAsText("role")).containsExactly("user", "assistant", "user");
        assertThat(server.bodies.get(0).toString())
                .contains("\"seed\":1", "\"max_completion_tokens\":9")
                .doesNotContain("stream_options", "max_tokens");
        assertThat(server.exchanges.get(0).getRequestHeaders())
                .containsEntry("Api-key", List.of(KEY))
                .doesNotContainKey("Authorization");
    }

    @Test
    void wholeCompletionsHaveCountsAndNoTimesOfTokens() {
        server.answer = (exchange, body, number) -> reply(
                exchange,
                200,
                "application/json",
                "{\"choices\":[{\"text\":\"a\"}],\"usage\":{\"prompt_tokens\":3,\"completion_tokens\":2}}");
        Result row =
                row(brief(endpoint.withApi(Api.COMPLETIONS).withoutStreaming()).budget("ttft.p50<1s"));
        assertThat(server.exchanges.get(0).getRequestURI()).hasPath("/v1/completions");
        assertThat(row.serving().tokens().output()).isEqualTo(20);
        assertThat(row.generate()).isNull();
        assertThat(row.budget().outcome()).isEqualTo(BudgetCheck.Outcome.UNDECIDED);
    }

    @Test
    void embeddingsAnswerATaskInWhateverOrderTheyCome() throws IOException {
        server.answer = (exchange, body, number) -> {
            List<Map<String, Object>> data = new ArrayList<>();
            for (JsonNode text : body.path("input")) {
                double angle = text.asText().length() / 10.0;
                data.add(0, Map.of("index", data.size(), "embedding", List.of(Math.cos(angle), Math.sin(angle))));
            }
            reply(
                    exchange,
                    200,
                    "application/json",
                    Json.write(Map.of("data", data, "usage", Map.of("prompt_tokens", 6))));
        };
        Path pairs = Files.writeString(
                folder.resolve("pairs.csv"),
                IntStream.rangeClosed(2, 21)
                        .mapToObj(length -> "a," + "b".repeat(length) + "," + (30.0 - length) / 10 + "\n")
                        .collect(Collectors.joining("", "sentence1,sentence2,score\n", "")));
        Result row = row(brief(Endpoint.of(server.url() + "/embeddings", "tiny"))
                .batchSizes(3)
                .data(pairs));
        assertThat(row.quality().value()).isCloseTo(1, within(1e-9));
        assertThat(row.serving().tokens().promptEach()).isEqualTo(2);
    }

    @ParameterizedTest
    @CsvSource({"llama.cpp, false", "uvicorn, true"})
    void aConnectionIsUsedAgainUnlessItsServerWillHangUp(String name, boolean reuses) {
        List<Integer> ports = new CopyOnWriteArrayList<>();
        server.answer = (exchange, body, number) -> {
            ports.add(exchange.getRemoteAddress().getPort());
            exchange.getResponseHeaders().set("Server", name);
            exchange.getResponseHeaders().set("Content-Type", "text/event-stream");
            // With no flush, the body's end comes in one read with [DONE].
            exchange.sendResponseHeaders(200, 0);
            exchange.getResponseBody().write((MockServer.CHUNK + MockServer.END).getBytes(UTF_8));
        };
        Result row = Benchmark.of(Endpoint.of(server.url(), "m"))
                .warmup(0)
                .iterations(40)
                .run()
                .results()
                .get(0);
        assertThat(row.serving().errors()).isEmpty();
        assertThat(ports).hasSize(40);
        assertThat(IntStream.range(1, 40).anyMatch(i -> ports.get(i).equals(ports.get(i - 1))))
                .isEqualTo(reuses);
    }

    @ParameterizedTest
    @ValueSource(strings = {"alone", "callers", "rate"})
    void errorsAreCountedByCauseAndNeverRetried(String load) {
        server.answer = (exchange, body, number) -> {
            switch (number) {
                case 1, 2 ->
                    reply(exchange, 429, "application/json", "{\"error\":{\"message\":\"slow down, " + KEY + "\"}}");
                case 3 -> reply(exchange, 503, "text/html", "<html>");
                case 4 -> stream(exchange, CHUNK);
                case 5 -> {
                    stream(exchange, CHUNK);
                    throw new IOException("dropped");
                }
                case 6 -> {
                    stream(exchange, CHUNK);
                    Thread.sleep(60_000);
                }
                default -> stream(exchange, CHUNK + END);
            }
        };
        Benchmark benchmark = brief(endpoint).timeout(Duration.ofSeconds(2)).budget("p50<10s");
        Report report = (load.equals("callers")
                        ? benchmark.callers(1)
                        : load.equals("rate") ? benchmark.rates(10) : benchmark)
                .run();
        Result row = report.results().get(0);

        assertThat(row.serving().errors())
                .isEqualTo(Map.of("HTTP 429", 2L, "HTTP 503", 1L, "stream cut short", 2L, "timeout", 1L));
        assertThat(server.bodies).hasSize(10);
        assertThat(row.iterations()).isEqualTo(4);
        assertThat(row.generate().timeToFirstToken().count()).isEqualTo(4);
        assertThat(row.budget().outcome()).isEqualTo(BudgetCheck.Outcome.BROKEN);
        assertThat(report.toJson()).contains("slow down").doesNotContain(KEY);
    }

    private static Arguments bad(String says, MockServer.Answer answer) {
        return Arguments.of(says, answer);
    }

    private static MockServer.Answer endless(String type, String piece) {
        return (exchange, body, number) -> {
            reply(exchange, 200, type, "data: ");
            while (true) {
                more(exchange, piece);
            }
        };
    }

    static Stream<Arguments> badReplies() {
        return Stream.of(
                bad(
                        "404, 'no model tiny'; check the name of the model",
                        (exchange, body, number) ->
                                reply(exchange, 404, "application/json", "{\"error\":\"no model tiny\"}")),
                bad(
                        "the reply is HTML",
                        (exchange, body, number) -> reply(exchange, 200, "text/html", "<html>Sign in</html>")),
                bad("no redirect is followed", (exchange, body, number) -> {
                    exchange.getResponseHeaders().set("Location", "/elsewhere");
                    reply(exchange, 307, "text/plain", "");
                }),
                bad("goes on past 1.00 MB", endless("text/event-stream", "x".repeat(10_000))),
                bad("goes on past 4.00 MB", endless("application/json", " ".repeat(10_000))));
    }

    @ParameterizedTest
    @MethodSource("badReplies")
    void aBadReplyEndsTheRowAtOnceWithItsCause(String says, MockServer.Answer answer) {
        server.answer = answer;
        assertThatThrownBy(() -> Benchmark.of(endpoint).callers(2).run()).hasMessageContaining(says);
        assertThat(server.bodies).hasSize(1);
    }

    @Test
    void aStreamThatNeverEndsIsCutOff() {
        server.answer = endless("text/event-stream", "\n\n" + CHUNK);
        assertThatThrownBy(() -> brief(endpoint).iterations(1).run()).hasMessageContaining("heeds max_tokens");
    }

    @ParameterizedTest
    @ValueSource(strings = {"alone", "callers", "rate"})
    void aCapStopsTheRunAndKeepsWhatWasMeasured(String load) {
        Benchmark benchmark = Benchmark.of(endpoint.withMaxRequests(20)).sequenceLengths(8, 16);
        Report report = (load.equals("callers")
                        ? benchmark.callers(3)
                        : load.equals("rate") ? benchmark.rates(200) : benchmark)
                .run();
        assertThat(server.bodies).hasSize(20);
        assertThat(report.results().get(0).iterations()).isEqualTo(17);
        assertThat(report.results().get(0).serving().errors()).isEmpty();
        assertThat(report.results().get(1).status()).isEqualTo(Status.SKIPPED);
        assertThat(report.toString()).contains("the cap of 20 requests is reached");
    }

    @Test
    void aCapOnTokensIsNeverPassed() {
        brief(endpoint.withMaxTokens(300))
                .sequenceLengths(4)
                .generate(5)
                .iterations(100)
                .run();
        assertThat(15 * server.bodies.size()).isBetween(200, 300);
    }

    @Test
    void aSearchOfAnotherMachineNeedsACap() {
        // It is refused before any request, and no host has this name.
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Benchmark.of(Endpoint.of("https://api.example.invalid/v1", "m"))
                        .budget("ttft.p99<1s")
                        .search())
                .withMessageContaining("--max-requests");
    }

    @Test
    void aForkRebuildsIt() {
        assertThat(row(brief(Model.of("openai:" + server.url() + "#tiny"))
                                .generate(8)
                                .forks(1))
                        .serving()
                        .tokens()
                        .output())
                .isEqualTo(50);
    }
}
