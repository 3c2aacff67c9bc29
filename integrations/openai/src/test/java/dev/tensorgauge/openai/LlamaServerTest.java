package dev.tensorgauge.openai;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tensorgauge.Benchmark;
import dev.tensorgauge.model.TokenSource;
import dev.tensorgauge.report.Result;
import dev.tensorgauge.report.Serving;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Against a real llama-server, which tools/with-llama-server.sh starts and names in LLAMA_URL. */
@Tag("slow")
class LlamaServerTest {
    private static Endpoint endpoint() {
        assumeTrue(System.getenv("LLAMA_URL") != null, "LLAMA_URL is not set");
        return Endpoint.of(System.getenv("LLAMA_URL"), "smollm2").withBody("{\"temperature\": 0}");
    }

    /** By transformers, the prompt has 7 tokens, and 37 in SmolLM2's chat template. */
    @ParameterizedTest
    @CsvSource({"CHAT, true, 37", "CHAT, false, 37", "COMPLETIONS, true, 7"})
    void theCountsAreExact(Api api, boolean streams, long promptTokens) {
        Endpoint endpoint = endpoint().withApi(api).withForcedLength().verbatim();
        Result row = Benchmark.of(streams ? endpoint : endpoint.withoutStreaming())
                .texts(List.of("What is the capital of France?"))
                .generate(12)
                .callers(2)
                .warmup(1)
                .iterations(6)
                .run()
                .results()
                .get(0);
        assertThat(row.serving().errors()).isEmpty();
        assertThat(row.serving().tokens()).isEqualTo(new Serving.Tokens(TokenSource.USAGE, 6, 6 * promptTokens, 72));
        assertThat(row.generate() != null).isEqualTo(streams);
    }

    @Test
    void theModelStopsByItself() {
        Result row = Benchmark.of(endpoint().verbatim())
                .texts(List.of("What is the capital of France?"))
                .generate(200)
                .warmup(0)
                .iterations(2)
                .run()
                .results()
                .get(0);
        assertThat(row.serving().tokens().outputEach()).isBetween(2.0, 199.0);
    }
}
