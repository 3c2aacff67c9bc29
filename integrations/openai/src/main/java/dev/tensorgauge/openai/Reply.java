package dev.tensorgauge.openai;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tensorgauge.internal.Json;
import dev.tensorgauge.model.FailedRequestException;
import dev.tensorgauge.model.TokenSink;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a server has said in answer to one request, whole or chunk by chunk. Not thread-safe. */
final class Reply {
    private static final List<String> KINDS_OF_TEXT = List.of("content", "reasoning", "reasoning_content", "refusal");
    private static final int MOST_TEXT = 1_000_000;

    private final TokenSink tokens;
    private final long mostChunks;
    private final @Nullable StringBuilder text;
    private long chunks;
    private boolean hasFinished;
    private boolean isDone;
    private @Nullable Usage usage;
    private @Nullable JsonNode whole;

    record Usage(int prompt, int output) {}

    /** A server may cut a token into several chunks, but not into so many that its stream has no end. */
    Reply(TokenSink tokens, int mostTokens, boolean keepsText) {
        this.tokens = tokens;
        mostChunks = 8L * mostTokens + 1024;
        text = keepsText ? new StringBuilder() : null;
    }

    static FailedRequestException bad(String what) {
        return new FailedRequestException(
                "bad reply", what + "; check that the URL is that of an OpenAI-compatible API");
    }

    void event(String data) throws FailedRequestException {
        if (isDone || data.equals("[DONE]")) {
            isDone = true;
            return;
        }
        JsonNode choice = read(data).path("choices").path(0);
        hasFinished |= choice.hasNonNull("finish_reason");
        if (note(choice, choice.path("delta"))) {
            tokens.token();
            if (++chunks > mostChunks) {
                throw new FailedRequestException(
                        "endless stream",
                        "the stream went on past " + mostChunks + " chunks; check that the server heeds max_tokens");
            }
        }
    }

    void whole(String json) throws FailedRequestException {
        JsonNode reply = read(json);
        if (!reply.path("choices").has(0) && !reply.path("data").has(0)) {
            throw bad("the reply has neither choices nor data");
        }
        note(reply.path("choices").path(0), reply.path("choices").path(0).path("message"));
        whole = reply;
        hasFinished = true;
    }

    private JsonNode read(String json) throws FailedRequestException {
        JsonNode reply;
        try {
            reply = Json.parse(json, "the reply");
        } catch (IllegalArgumentException e) {
            throw bad(
                    json.stripLeading().startsWith("<") ? "the reply is HTML, and not JSON" : "the reply is not JSON");
        }
        if (reply.hasNonNull("error")) {
            throw new FailedRequestException("error in the reply", complaintIn(json));
        }
        JsonNode counts = reply.path("usage");
        int prompt = counts.path("prompt_tokens").asInt();
        int output = counts.path("completion_tokens").asInt();
        // Some servers fill the field with zeros.
        if (prompt >= 0 && output >= 0 && (prompt > 0 || output > 0)) {
            usage = new Usage(prompt, output);
        }
        return reply;
    }

    /** Returns whether it holds any output. A chunk with only a role, or with only the usage, doesn't. */
    private boolean note(JsonNode choice, JsonNode message) {
        boolean hasOutput =
                keep(choice.path("text")) || message.path("tool_calls").has(0);
        for (String kind : KINDS_OF_TEXT) {
            // Two of the kinds are two names of one text, which some servers send under both.
            hasOutput = hasOutput || keep(message.path(kind));
        }
        return hasOutput;
    }

    private boolean keep(JsonNode piece) {
        boolean isText = piece.isTextual() && !piece.asText().isEmpty();
        if (isText && text != null && text.length() < MOST_TEXT) {
            text.append(piece.asText());
        }
        return isText;
    }

    /** The server's own words in the body of an error. */
    static String complaintIn(String body) {
        try {
            JsonNode reply = Json.parse(body, "the reply");
            return Stream.of("/error/message", "/error", "/message", "/detail")
                    .map(reply::at)
                    .filter(JsonNode::isTextual)
                    .map(JsonNode::asText)
                    .findFirst()
                    .orElse(body);
        } catch (IllegalArgumentException notJson) {
            return body.stripLeading().startsWith("<") ? "a page of HTML" : body;
        }
    }

    /** Whether the server has said that nothing follows. */
    boolean isDone() {
        return isDone;
    }

    boolean isComplete() {
        return isDone || hasFinished;
    }

    boolean wasStreamed() {
        return whole == null;
    }

    /** Null unless it covers the output that came. */
    @Nullable
    Usage usage() {
        return usage != null && usage.output() == 0 && chunks > 0 ? null : usage;
    }

    String text() {
        return String.valueOf(text);
    }

    float[][] embeddings(int count) throws FailedRequestException {
        JsonNode items = whole == null ? Json.array() : whole.path("data");
        float[][] vectors = new float[count][];
        for (int i = 0; i < items.size(); i++) {
            int index = items.path(i).path("index").asInt(i);
            JsonNode values = items.path(i).path("embedding");
            if (index < 0
                    || index >= count
                    || vectors[index] != null
                    || !values.path(0).isNumber()) {
                throw bad("item " + i + " of the reply is not a vector of numbers for one of the inputs");
            }
            vectors[index] = new float[values.size()];
            for (int j = 0; j < values.size(); j++) {
                vectors[index][j] = values.path(j).floatValue();
            }
        }
        if (items.size() != count) {
            throw bad("the reply has " + items.size() + " embeddings for " + count + " texts");
        }
        return vectors;
    }
}
