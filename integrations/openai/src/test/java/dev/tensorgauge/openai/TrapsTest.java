package dev.tensorgauge.openai;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tensorgauge.Benchmark;
import dev.tensorgauge.model.Model;
import dev.tensorgauge.model.TokenSource;
import dev.tensorgauge.profile.LatencyStats;
import dev.tensorgauge.report.Result;
import dev.tensorgauge.report.Serving;
import java.net.http.HttpClient;
import java.net.http.HttpHeaders;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Streams that have misled other load testers, fed to the real reader and harness on a fake clock. */
class TrapsTest {
    private static final String DONE = "data: [DONE]\n\n";

    private final AtomicLong now = new AtomicLong();

    private record Ok(int statusCode, HttpHeaders headers, HttpClient.Version version)
            implements HttpResponse.ResponseInfo {}

    private static String delta(String fields) {
        return "data: {\"choices\":[{\"delta\":{" + fields + "}}]}\n\n";
    }

    private static String text() {
        return delta("\"content\":\"word\"");
    }

    private static String usage(int output) {
        return "data: {\"choices\":[],\"usage\":{\"prompt_tokens\":7,\"completion_tokens\":" + output + "}}\n\n";
    }

    /** A number waits so many milliseconds, and a text arrives. */
    private Result streaming(Object... script) {
        Model model = Model.ofStreaming("scripted", (prompt, most, sink) -> {
            Reply reply = new Reply(sink, most, false);
            Exchange exchange = new Exchange(reply, false, new ReaderWatch(() -> 0, () -> null));
            exchange.apply(new Ok(
                    200,
                    HttpHeaders.of(Map.of("content-type", List.of("text/event-stream; charset=utf-8")), (a, b) -> true),
                    HttpClient.Version.HTTP_1_1));
            for (Object part : script) {
                if (part instanceof Integer millis) {
                    now.addAndGet(millis * 1_000_000L);
                } else {
                    exchange.onNext(List.of(StandardCharsets.UTF_8.encode((String) part)));
                }
            }
            exchange.onComplete();
            Optional.ofNullable(exchange.outcome.get().usage())
                    .ifPresent(usage -> sink.counted(usage.prompt(), usage.output(), TokenSource.USAGE));
        });
        return Benchmark.of(model)
                .generate(512)
                .clock(now::get)
                .warmup(1)
                .iterations(4)
                .run()
                .results()
                .get(0);
    }

    @Test
    void aChunkWithOnlyARoleIsNoToken() {
        Result row = streaming(delta("\"role\":\"assistant\",\"content\":\"\""), 200, text(), DONE);
        assertThat(row.generate().timeToFirstToken().max()).hasMillis(200);
    }

    @ParameterizedTest
    @ValueSource(strings = {"reasoning", "reasoning_content"})
    void reasoningIsOutputWhetherOrNotAnAnswerFollows(String field) {
        String thought = delta("\"" + field + "\":\"hm\",\"content\":null");
        assertThat(streaming(50, thought, 450, text(), DONE)
                        .generate()
                        .timeToFirstToken()
                        .max())
                .hasMillis(50);
        assertThat(streaming(50, thought, 450, DONE)
                        .generate()
                        .timeToFirstToken()
                        .max())
                .hasMillis(50);
    }

    @Test
    void chunksAreNotTokensAndTheUsageChunkIsNoGap() {
        Result row = streaming(100, text(), 55, text(), 55, text(), 300, usage(12), DONE);
        assertThat(row.serving().tokens()).isEqualTo(new Serving.Tokens(TokenSource.USAGE, 4, 28L, 48));
        assertThat(row.generate().timePerOutputToken().mean()).hasMillis(10);
        assertThat(row.generate().tokenGaps())
                .extracting(LatencyStats::count, LatencyStats::max)
                .containsExactly(8L, Duration.ofMillis(55));
        assertThat(row.generate().decodeTokensPerSec()).isEqualTo(100);
    }

    @Test
    void withoutUsageTheCountsAreMarkedAsChunks() {
        Result row = streaming(100, text(), 10, text(), DONE);
        assertThat(row.serving().tokens()).isEqualTo(new Serving.Tokens(TokenSource.CHUNKS, 4, null, 8));
        assertThat(row.warnings()).anyMatch(warning -> warning.contains("are of chunks"));
        assertThat(row.tokensPerSec()).isNull();
    }

    @ParameterizedTest
    @ValueSource(strings = {"\n", "\r\n", "\r"})
    void commentsAreNothingAndAnEventMayComeInPieces(String end) {
        Result row = streaming(
                ": hold" + end + end,
                30,
                "id: 1" + end + "data:{\"choices\":[{\"te",
                10,
                "xt\":\"a\"}]}" + end + end,
                "data: [DONE]");
        assertThat(row.generate().timeToFirstToken().max()).hasMillis(40);
        assertThat(row.serving().tokens().outputEach()).isEqualTo(1);
    }

    @Test
    void aNaturalStopCountsWhatCame() {
        Result row = streaming(1000, text().repeat(38), usage(38), DONE);
        assertThat(row.serving().tokens().outputEach()).isEqualTo(38);
        assertThat(row.tokensPerSec()).isEqualTo(45);
    }
}
