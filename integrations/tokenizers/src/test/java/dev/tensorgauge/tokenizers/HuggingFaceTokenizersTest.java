package dev.tensorgauge.tokenizers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import ai.djl.util.Utils;
import dev.tensorgauge.model.Tokenizer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ServiceLoader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HuggingFaceTokenizersTest {
    // Its own truncation and padding must both be overruled.
    private static final String JSON = """
            {"version": "1.0", "added_tokens": [], "normalizer": null, "post_processor": null, "decoder": null,
             "truncation": {"direction": "Right", "max_length": 2, "strategy": "LongestFirst", "stride": 0},
             "padding": {"strategy": {"Fixed": 9}, "direction": "Right", "pad_to_multiple_of": null, "pad_id": 0, "pad_type_id": 0, "pad_token": "?"},
             "pre_tokenizer": {"type": "Whitespace"},
             "model": {"type": "WordLevel", "unk_token": "?", "vocab": {"?": 0, "a": 1, "caf\\u00e9": 2, "\\ud83d\\ude00": 3}}}
            """;

    @TempDir
    Path folder;

    private Tokenizer open(String json, int maxTokens) throws IOException {
        return ServiceLoader.load(Tokenizer.Provider.class)
                .findFirst()
                .orElseThrow()
                .open(Files.writeString(folder.resolve("tokenizer.json"), json), maxTokens, true);
    }

    @Test
    void encodesWithOurLimitAndNoPadding() throws IOException {
        Tokenizer tokenizer = open(JSON, 600);
        assertThat(tokenizer.encode("A CAF\u00c9 b \ud83d\ude00").ids()).containsExactly(1, 2, 0, 3);
        assertThat(tokenizer.encode("a ".repeat(600)).truncated()).isFalse();
        assertThat(tokenizer.encode("a ".repeat(700)).truncated()).isTrue();
        assertThat(tokenizer.encode("a ".repeat(700)).ids()).hasSize(600);
        tokenizer.close();
        assertThatIllegalStateException().isThrownBy(() -> tokenizer.encode("a"));
    }

    @Test
    void telemetryIsOffEvenIfTheFileIsBad() {
        assertThatIllegalArgumentException().isThrownBy(() -> open("{}", 8)).withMessageContaining("tokenizer.json");
        assertThat(Utils.getEnvOrSystemProperty("OPT_OUT_TRACKING")).isEqualTo("true");
        assertThat(Utils.getEnvOrSystemProperty("RUST_FLAVOR")).isEqualTo("cpu");
    }
}
