package dev.tensorgauge.openai;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tensorgauge.internal.Json;
import dev.tensorgauge.model.LoadedModel;
import dev.tensorgauge.model.Prediction;
import dev.tensorgauge.model.Predictor;
import dev.tensorgauge.model.Shape;
import dev.tensorgauge.model.Skill;
import dev.tensorgauge.model.TextInput;
import dev.tensorgauge.model.TokenSink;
import dev.tensorgauge.model.TokenSource;
import dev.tensorgauge.model.Tokenizer;
import dev.tensorgauge.model.Workload;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A loaded endpoint: it makes the requests' bodies, and counts their tokens. Thread-safe. */
final class Client implements LoadedModel {
    // A token is seldom under three bytes of text. A chat template adds some for each request.
    private static final int BYTES_IN_A_TOKEN = 3;
    private static final int TOKENS_OF_A_TEMPLATE = 64;
    private static final long EVALUATION_SECONDS = 120;

    private final Settings settings;
    private final Transport transport;
    private final Allowance allowance;
    private final JsonNode extraBody;
    private final List<List<Message>> conversations;
    private final @Nullable Tokenizer tokenizer;
    private final int specialTokens;
    private final Set<String> warnings = ConcurrentHashMap.newKeySet();

    Client(Settings settings, Transport transport, Allowance allowance) throws IOException {
        this.settings = settings;
        this.transport = transport;
        this.allowance = allowance;
        extraBody = Json.parse(settings.body, "the extra body");
        conversations =
                settings.conversations == null ? List.of() : Conversations.read(Path.of(settings.conversations));
        tokenizer = settings.tokenizer == null
                ? null
                : ServiceLoader.load(Tokenizer.Provider.class)
                        .findFirst()
                        .orElseThrow(
                                () -> new IllegalArgumentException(
                                        "nothing here reads a tokenizer; add the dependency dev.tensorgauge:tensorgauge-tokenizers"))
                        .open(Path.of(settings.tokenizer), 1 << 20, false);
        specialTokens = tokenizer == null ? 0 : tokenizer.encode("").ids().length;
    }

    @Override
    public Workload<?> prepare(Shape shape) {
        return new Requests(this, settings, shape, conversations);
    }

    @Override
    public Workload<?> replay(Shape shape, List<String> texts) {
        if (!conversations.isEmpty()) {
            throw new IllegalArgumentException("there are both texts and conversations to send; give one of them");
        }
        if (shape.hasSequenceLength()) {
            warnings.add("texts are sent whole, so the sequence length cut none of them");
        }
        return new Requests(
                this, settings, shape, texts.stream().map(Message::prompt).toList());
    }

    @Override
    public Workload<?> replayInputs(Shape shape, List<TextInput> inputs) {
        return replay(shape, inputs.stream().map(TextInput::text).toList());
    }

    @Override
    public Predictor predictor(Shape shape) {
        if (settings.api != Api.EMBEDDINGS) {
            throw new UnsupportedOperationException("only an endpoint of embeddings answers a task; use that API");
        }
        return new Predictor() {
            @Override
            public Skill skill() {
                return Skill.of(Skill.Kind.EMBEDDER);
            }

            @Override
            public List<Prediction> predict(List<TextInput> inputs) throws Exception {
                List<Prediction> predictions = new ArrayList<>();
                for (int from = 0; from < inputs.size(); from += shape.batchSize()) {
                    List<TextInput> batch = inputs.subList(from, Math.min(inputs.size(), from + shape.batchSize()));
                    Stream.of(embedNow(batch.stream().map(TextInput::text).toList()))
                            .map(Prediction::ofEmbedding)
                            .forEach(predictions::add);
                }
                return predictions;
            }
        };
    }

    private float[][] embedNow(List<String> texts) throws Exception {
        CompletableFuture<float[][]> request = embed(texts, TokenSink.NONE);
        try {
            return request.get(EVALUATION_SECONDS, TimeUnit.SECONDS);
        } catch (ExecutionException e) {
            throw e.getCause() instanceof Exception cause ? cause : e;
        } finally {
            request.cancel(true);
        }
    }

    CompletableFuture<float[][]> embed(List<String> texts, TokenSink tokens) {
        return send(Map.of("input", texts), texts, 0, tokens, reply -> reply.embeddings(texts.size()));
    }

    CompletableFuture<@Nullable Void> generate(List<Message> messages, int mostTokens, TokenSink tokens) {
        Map<String, Object> fields = new LinkedHashMap<>();
        if (settings.api == Api.CHAT) {
            fields.put(
                    "messages",
                    messages.stream()
                            .map(turn -> Map.of("role", turn.role(), "content", turn.content()))
                            .toList());
        } else {
            fields.put("prompt", messages.get(0).content());
        }
        fields.put(extraBody.has("max_completion_tokens") ? "max_completion_tokens" : "max_tokens", mostTokens);
        if (settings.streams) {
            fields.putAll(Map.of("stream", true, "stream_options", Map.of("include_usage", true)));
        }
        if (settings.forcesLength) {
            fields.put("ignore_eos", true);
        }
        return this.<@Nullable Void>send(
                fields, messages.stream().map(Message::content).toList(), mostTokens, tokens, reply -> {
                    Reply.Usage usage = reply.usage();
                    if (settings.streams && !reply.wasStreamed()) {
                        warnings.add(
                                "the server sent whole replies, though it was asked to stream, so there are no times of tokens");
                    }
                    if (settings.forcesLength && usage != null && usage.output() < mostTokens) {
                        warnings.add(
                                "the server stopped before the forced length; it may not know ignore_eos, and the figures are of what came");
                    }
                    return null;
                });
    }

    private interface Reading<T extends @Nullable Object> {
        T of(Reply reply) throws IOException;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Every outcome reaches the result.
    private <T extends @Nullable Object> CompletableFuture<T> send(
            Map<String, Object> fields, List<String> texts, int mostTokens, TokenSink tokens, Reading<T> reading) {
        long held = mostTokens
                + TOKENS_OF_A_TEMPLATE
                + texts.stream().mapToLong(text -> text.getBytes(UTF_8).length).sum() / BYTES_IN_A_TOKEN;
        allowance.hold(held);
        CompletableFuture<Reply> request =
                transport.send(body(fields), new Reply(tokens, mostTokens, tokenizer != null), tokens);
        CompletableFuture<T> result = new CompletableFuture<>();
        request.whenComplete((reply, error) -> {
            if (error != null) {
                result.completeExceptionally(error);
                return;
            }
            try {
                count(reply, texts, held, tokens);
                result.complete(reading.of(reply));
            } catch (IOException | RuntimeException e) {
                result.completeExceptionally(e);
            }
        });
        result.whenComplete((value, error) -> request.cancel(true));
        return result;
    }

    private String body(Map<String, Object> fields) {
        Map<String, Object> body = new LinkedHashMap<>(Map.of("model", settings.servedModel));
        body.putAll(fields);
        for (Map.Entry<String, JsonNode> field : Json.fields(extraBody)) {
            if (field.getKey().equals("max_completion_tokens")) {
                continue;
            }
            if (field.getValue().isNull()) {
                body.remove(field.getKey());
            } else {
                body.put(field.getKey(), field.getValue());
            }
        }
        return Json.write(body);
    }

    /** A request that failed, or that the server did not count, keeps all that it held of the allowance. */
    private void count(Reply reply, List<String> texts, long held, TokenSink tokens) {
        Reply.Usage usage = reply.usage();
        if (usage != null) {
            allowance.settle(held, (long) usage.prompt() + usage.output());
            tokens.counted(usage.prompt(), usage.output(), TokenSource.USAGE);
        } else if (tokenizer != null) {
            Tokenizer counter = tokenizer;

            tokens.counted(
                    texts.stream()
                            .mapToInt(text -> counter.encode(text).ids().length)
                            .sum(),
                    counter.encode(reply.text()).ids().length - specialTokens,
                    TokenSource.TOKENIZER);
        }
    }

    @Override
    public Optional<String> compute() {
        return Optional.of(
                "openai " + settings.api + (settings.streams && settings.api != Api.EMBEDDINGS ? ", streamed" : ""));
    }

    @Override
    public List<String> warnings() {
        return Stream.concat(warnings.stream().sorted(), transport.reader.warning().stream())
                .toList();
    }

    @Override
    public void close() {
        transport.close();
        if (tokenizer != null) {
            tokenizer.close();
        }
    }
}
