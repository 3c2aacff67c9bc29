package dev.tensorgauge.openai;

import dev.tensorgauge.internal.Json;
import dev.tensorgauge.internal.RandomWords;
import dev.tensorgauge.internal.Require;
import dev.tensorgauge.internal.ServerNames;
import dev.tensorgauge.internal.Units;
import dev.tensorgauge.model.Axis;
import dev.tensorgauge.model.LoadedModel;
import dev.tensorgauge.model.Model;
import dev.tensorgauge.model.ModelFactory;
import dev.tensorgauge.model.ModelOrigin;
import dev.tensorgauge.model.ModelProvider;
import dev.tensorgauge.model.ModelRecipe;
import dev.tensorgauge.model.Server;
import dev.tensorgauge.model.Shape;
import dev.tensorgauge.model.Skill;
import dev.tensorgauge.model.Variant;
import dev.tensorgauge.profile.LoadProfile;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A model behind an OpenAI-compatible server. By default it is asked for streamed chat completions of random prompts, with
 * the key in {@code OPENAI_API_KEY}. It calls the given URL alone, follows no redirect, and retries nothing. Immutable,
 * but for what it has used of a cap.
 *
 * <pre>{@code
 * Benchmark.of(Endpoint.of("http://127.0.0.1:8080/v1", "smollm2")).generate(64).budget("ttft.p99<500ms").search();
 * }</pre>
 */
public final class Endpoint implements Model {
    private static final int USUAL_TOKENS = 128;

    private final Settings settings;
    private final Allowance allowance;
    private final UnaryOperator<@Nullable String> environment;

    private Endpoint(Settings settings, UnaryOperator<@Nullable String> environment) {
        this.settings = settings;
        this.environment = environment;
        allowance = new Allowance(settings.mostRequests, settings.mostTokens);
    }

    /**
     * Calls nothing until it is measured.
     *
     * @param url the base of the API, which usually ends in /v1; or the whole URL of one operation
     * @param servedModel the server's name for the model
     */
    public static Endpoint of(String url, String servedModel) {
        Settings settings = new Settings();
        settings.servedModel = Require.named(servedModel, "the served model");
        String[] parts = checked(url.strip()).split("\\?", 2);
        String base = parts[0].replaceFirst("/+$", "");
        settings.api = Stream.of(Api.values())
                .filter(api -> base.endsWith(api.path))
                .findFirst()
                .orElse(Api.CHAT);
        settings.url = base.replaceFirst(settings.api.path + "$", "") + (parts.length == 2 ? "?" + parts[1] : "");
        return new Endpoint(settings, System::getenv);
    }

    /** The error doesn't repeat the URL, in which a secret may stand. */
    private static String checked(String url) {
        try {
            URI parsed = new URI(url);
            if (String.valueOf(parsed.getScheme()).matches("https?")
                    && parsed.getHost() != null
                    && parsed.getUserInfo() == null
                    && parsed.getFragment() == null) {
                return url;
            }
        } catch (URISyntaxException refusedBelow) {
            // The same message serves.
        }
        throw new IllegalArgumentException(
                "an endpoint's URL is not like http://127.0.0.1:8080/v1; give one so, and keep any key in OPENAI_API_KEY");
    }

    private Endpoint with(Consumer<Settings> change) {
        Settings copy = Settings.read(Json.write(settings));
        change.accept(copy);
        return new Endpoint(copy, environment);
    }

    Endpoint withEnvironment(UnaryOperator<@Nullable String> variables) {
        return new Endpoint(settings, variables);
    }

    public Endpoint withApi(Api api) {
        return with(copy -> copy.api = Objects.requireNonNull(api));
    }

    /** Asks for whole replies, which have no time to first token. */
    public Endpoint withoutStreaming() {
        return with(copy -> copy.streams = false);
    }

    /** Takes the key from another variable of the environment, which must then be set. */
    public Endpoint withKeyFrom(String variable) {
        if (!variable.matches("[A-Za-z_]\\w*") || environment.apply(variable) == null) {
            throw new IllegalArgumentException(
                    "the key's variable is not set; give the name of one that is, and not the key itself");
        }
        return with(copy -> copy.keyVariable = variable);
    }

    /** One more header. In its value, {@code ${KEY}} stands for the key, which is then not sent as a bearer token. */
    public Endpoint withHeader(String name, String value) {
        try {
            HttpRequest.newBuilder().header(name, value);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(
                    "the header '" + name + "' can't be set so; give a plain name and value, on one line");
        }
        return with(copy -> copy.headers.put(name, value));
    }

    /**
     * A JSON object whose fields go into each request, over ours. A null takes one of ours out. If it has
     * "max_completion_tokens", the most tokens to generate go there and not into "max_tokens".
     */
    public Endpoint withBody(String json) {
        if (!Json.parse(json, "the extra body").isObject()) {
            throw new IllegalArgumentException(
                    "the extra body is not a JSON object; write it like {\"temperature\": 0}");
        }
        return with(copy -> copy.body = json);
    }

    /** Counts tokens with a tokenizer.json where the server tells no usage. It needs {@code tensorgauge-tokenizers}. */
    public Endpoint withTokenizer(Path tokenizerJson) {
        if (!Files.isRegularFile(tokenizerJson)) {
            throw new IllegalArgumentException(tokenizerJson + " is not a file; give a tokenizer.json");
        }
        return with(copy -> copy.tokenizer = tokenizerJson.toAbsolutePath().toString());
    }

    /** Replays JSON Lines of "messages", or of ShareGPT's "conversations", each up to its last turn that is not the model's. */
    public Endpoint withConversations(Path file) {
        Conversations.read(file);
        return with(copy -> copy.conversations = file.toAbsolutePath().toString());
    }

    /**
     * Sends your texts and conversations unchanged. By default a few random words go before each, so that the server's
     * prefix cache can't answer one that it has seen.
     */
    public Endpoint verbatim() {
        return with(copy -> copy.verbatim = true);
    }

    /** Asks the server to ignore the end of text, as vLLM and llama-server can. By default generation stops where the model does. */
    public Endpoint withForcedLength() {
        return with(copy -> copy.forcesLength = true);
    }

    /** Random prompts are up to this fraction longer or shorter than the sequence length. */
    public Endpoint withInputSpread(double fraction) {
        return with(copy -> copy.inputSpread = share(fraction, "the spread of input lengths"));
    }

    /** Requests ask for up to this fraction fewer tokens than the most. */
    public Endpoint withOutputSpread(double fraction) {
        return with(copy -> copy.outputSpread = share(fraction, "the spread of output lengths"));
    }

    /** All random prompts begin alike, for this fraction of the sequence length. */
    public Endpoint withCommonPrefix(double fraction) {
        return with(copy -> copy.commonPrefix = share(fraction, "the common prefix"));
    }

    private static double share(double fraction, String what) {
        return fraction == 0 ? 0 : Require.fraction(fraction, what);
    }

    /** Sends no more than so many requests in all, warm-ups included, in however many runs. */
    public Endpoint withMaxRequests(long count) {
        Require.positive((double) count, "the cap on requests");
        return with(copy -> copy.mostRequests = count);
    }

    /** Sends no request that could take the tokens, in and out together, past so many. */
    public Endpoint withMaxTokens(long count) {
        Require.positive((double) count, "the cap on tokens");
        return with(copy -> copy.mostTokens = count);
    }

    @Override
    public String name() {
        return settings.servedModel + " at " + settings.target().getAuthority();
    }

    @Override
    public Set<Axis> axes() {
        return settings.api == Api.EMBEDDINGS ? Set.of(Axis.TEXTS) : Set.of(Axis.TEXTS, Axis.GENERATION);
    }

    @Override
    public Optional<Skill> skill() {
        return settings.api == Api.EMBEDDINGS ? Optional.of(Skill.of(Skill.Kind.EMBEDDER)) : Optional.empty();
    }

    /** By the name alone, since looking a host up would be a call of its own. */
    @Override
    public Optional<Server> server() {
        boolean isLocal = settings.target().getHost().matches("(?i)localhost|127(\\.\\d{1,3}){3}|\\[::1]");
        return Optional.of(new Server(isLocal, settings.hasACap()));
    }

    @Override
    public boolean takesSequenceLength() {
        return settings.conversations == null;
    }

    @Override
    public Shape complete(Shape shape) {
        Shape sized = shape.hasSequenceLength() || !takesSequenceLength()
                ? shape
                : Shape.of(shape.batchSize(), RandomWords.USUAL_COUNT);
        return settings.api == Api.EMBEDDINGS
                ? sized
                : sized.generating(shape.newTokens() > 0 ? shape.newTokens() : USUAL_TOKENS);
    }

    @Override
    public void check(Variant variant, Shape shape) {
        if (settings.api != Api.EMBEDDINGS && shape.batchSize() > 1) {
            throw new IllegalArgumentException(
                    name() + " takes one prompt in a request; use a batch size of 1, and more callers or a rate");
        }
        if (settings.conversations != null && (settings.api != Api.CHAT || shape.hasSequenceLength())) {
            throw new IllegalArgumentException(
                    "conversations are sent whole, to the chat API; leave out the sequence length, or the other API");
        }
        if (settings.commonPrefix > 1 - settings.inputSpread) {
            throw new IllegalArgumentException("the common prefix of " + Units.percent(settings.commonPrefix)
                    + " is longer than the shortest prompts; lower it, or the spread of input lengths");
        }
    }

    @Override
    public LoadedModel load(Variant variant, LoadProfile profile) throws IOException {
        return new Client(settings, new Transport(settings, environment.apply(settings.keyVariable)), allowance);
    }

    @Override
    public Optional<ModelOrigin> origin() {
        return Optional.ofNullable(settings.conversations)
                .map(file -> ModelOrigin.ofFiles(List.of(), List.of(Path.of(file))));
    }

    /** Empty with a cap, which forks could not share. */
    @Override
    public Optional<ModelRecipe> recipe() {
        return settings.hasACap()
                ? Optional.empty()
                : Optional.of(new ModelRecipe(Factory.class.getName(), List.of(Json.write(settings))));
    }

    /** Offers {@code openai:URL#NAME} to {@link Model#of(String)}. */
    public static final class Provider implements ModelProvider {
        @Override
        public Optional<Model> find(String model, boolean showsDownloads) {
            if (!ServerNames.isServer(model)) {
                return Optional.empty();
            }
            String[] parts =
                    model.strip().substring(ServerNames.PREFIX.length()).split("#", 2);
            if (parts.length < 2) {
                throw new IllegalArgumentException(
                        "an endpoint needs the server's name for its model; add --served-model NAME, or write openai:URL#NAME");
            }
            return Optional.of(of(parts[0], parts[1]));
        }
    }

    /** Rebuilds an endpoint in a fork, from the argument of its {@link #recipe}. */
    public static final class Factory implements ModelFactory {
        @Override
        public Model create(List<String> arguments) {
            return new Endpoint(Settings.read(String.join("", arguments)), System::getenv);
        }
    }
}
