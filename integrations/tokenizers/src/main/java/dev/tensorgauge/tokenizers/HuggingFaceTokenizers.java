package dev.tensorgauge.tokenizers;

import ai.djl.huggingface.tokenizers.HuggingFaceTokenizer;
import ai.djl.util.Utils;
import dev.tensorgauge.internal.Require;
import dev.tensorgauge.internal.TextFiles;
import dev.tensorgauge.model.Tokenizer;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;

/** Reads any {@code tokenizer.json} with Hugging Face's native library, as DJL packages it. */
public final class HuggingFaceTokenizers implements Tokenizer.Provider {
    @Override
    public Tokenizer open(Path tokenizerJson, int maxTokens, boolean lowerCase) throws IOException {
        keepOffTheNetwork();
        byte[] json = TextFiles.read(tokenizerJson).getBytes(StandardCharsets.UTF_8);
        // The file may carry truncation and padding of its own, and DJL would otherwise cap the length at 512.
        Map<String, String> options = Map.of(
                "addSpecialTokens",
                "true",
                "truncation",
                "true",
                "padding",
                "false",
                "maxLength",
                String.valueOf(maxTokens),
                "modelMaxLength",
                String.valueOf(maxTokens));
        try {
            return new Native(HuggingFaceTokenizer.newInstance(new ByteArrayInputStream(json), options), lowerCase);
        } catch (RuntimeException e) {
            throw new IllegalArgumentException(
                    tokenizerJson + " is not a tokenizer that can be loaded (" + e.getMessage()
                            + "); download it again",
                    e);
        }
    }

    /**
     * By default DJL reports to a cloud metadata address, and fetches another native library on a machine with CUDA.
     * Its environment variables outrank its properties, so where one of them says otherwise only offline mode will do.
     */
    private static void keepOffTheNetwork() {
        System.setProperty("OPT_OUT_TRACKING", "true");
        System.setProperty("RUST_FLAVOR", "cpu");
        if (!Boolean.parseBoolean(Utils.getEnvOrSystemProperty("OPT_OUT_TRACKING"))
                || !"cpu".equals(Utils.getEnvOrSystemProperty("RUST_FLAVOR"))) {
            System.setProperty("ai.djl.offline", "true");
            if (!Utils.isOfflineMode()) {
                throw new IllegalArgumentException(
                        "the environment lets the tokenizer library use the network; unset DJL_OFFLINE, OPT_OUT_TRACKING and RUST_FLAVOR");
            }
        }
    }

    private static final class Native implements Tokenizer {
        private final HuggingFaceTokenizer tokenizer;
        private final boolean lowerCase;
        private boolean closed;

        Native(HuggingFaceTokenizer tokenizer, boolean lowerCase) {
            this.tokenizer = tokenizer;
            this.lowerCase = lowerCase;
        }

        // Closing frees native memory, so it must not overlap a call.
        @Override
        public synchronized Tokens encode(String text) {
            if (closed) {
                throw new IllegalStateException("the tokenizer is closed; open it again");
            }
            Require.text(text);
            var encoding = tokenizer.encode(lowerCase ? text.toLowerCase(Locale.ROOT) : text);
            return new Tokens(
                    Arrays.stream(encoding.getIds()).mapToInt(Math::toIntExact).toArray(), encoding.exceedMaxLength());
        }

        @Override
        public synchronized void close() {
            closed = true;
            tokenizer.close();
        }
    }
}
