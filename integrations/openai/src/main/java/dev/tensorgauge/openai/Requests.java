package dev.tensorgauge.openai;

import dev.tensorgauge.internal.RandomWords;
import dev.tensorgauge.internal.Units;
import dev.tensorgauge.model.InputSource;
import dev.tensorgauge.model.Replay;
import dev.tensorgauge.model.Shape;
import dev.tensorgauge.model.TokenSink;
import dev.tensorgauge.model.Workload;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * One caller's requests. Their lengths come from the run's seed, so that rows which are compared ask for the same work.
 * Their words are new in each call, so that no server has seen them.
 */
final class Requests implements Workload<Requests.Request> {
    private static final int LENGTHS = 256;
    // Enough that no two prompts of any run begin alike.
    private static final int FRESH_WORDS = 5;
    private static final String COMMON_WORDS = RandomWords.of(1 << 10);

    private final Client client;
    private final Settings settings;
    private final Shape shape;
    private final int givenCount;
    private final List<List<List<Message>>> batches;
    private final int prefixWords;
    private final String prefix;
    private final Set<CompletableFuture<?>> underWay = ConcurrentHashMap.newKeySet();

    /** @param given the user's, or none for random ones of so many words */
    record Request(List<List<Message>> given, int words, int mostTokens) {}

    Requests(Client client, Settings settings, Shape shape, List<List<Message>> given) {
        this.client = client;
        this.settings = settings;
        this.shape = shape;
        givenCount = given.size();
        batches = Replay.batches(given, shape.batchSize());
        prefixWords = given.isEmpty() ? (int) (settings.commonPrefix * shape.sequenceLength()) : 0;
        String[] common = COMMON_WORDS.split(" ", -1);
        prefix = IntStream.range(0, prefixWords)
                .mapToObj(word -> common[word % common.length] + " ")
                .collect(Collectors.joining());
    }

    @Override
    public int poolSize() {
        return batches.isEmpty() ? LENGTHS : batches.size();
    }

    @Override
    public Request input(int index, RandomGenerator random) {
        int mostTokens = (int) Math.ceil(shape.newTokens() * (1 - settings.outputSpread * random.nextDouble()));
        if (!batches.isEmpty()) {
            return new Request(batches.get(index), 0, mostTokens);
        }
        long words = Math.round(shape.sequenceLength() * (1 + settings.inputSpread * random.nextDouble(-1, 1)));
        return new Request(List.of(), (int) Math.max(prefixWords + 1, words), mostTokens);
    }

    @Override
    @SuppressWarnings({"FutureReturnValueIgnored", "UndefinedEquals"}) // Futures are told apart by identity.
    public CompletableFuture<?> call(Request request, TokenSink tokens) {
        List<List<Message>> prompts = request.given().isEmpty()
                ? Stream.generate(() -> Message.prompt(prefix + RandomWords.of(request.words() - prefixWords)))
                        .limit(shape.batchSize())
                        .toList()
                : request.given().stream().map(this::unseen).toList();
        CompletableFuture<?> result = settings.api == Api.EMBEDDINGS
                ? client.embed(
                        prompts.stream().map(prompt -> prompt.get(0).content()).toList(), tokens)
                : client.generate(prompts.get(0), request.mostTokens(), tokens);
        underWay.add(result);
        result.whenComplete((value, error) -> underWay.remove(result));
        return result;
    }

    private boolean changesPrompts() {
        return !settings.verbatim && settings.api != Api.EMBEDDINGS;
    }

    private List<Message> unseen(List<Message> messages) {
        if (!changesPrompts()) {
            return messages;
        }
        List<Message> changed = new ArrayList<>(messages);
        changed.set(
                0,
                new Message(
                        messages.get(0).role(),
                        "(" + RandomWords.of(FRESH_WORDS) + ") "
                                + messages.get(0).content()));
        return changed;
    }

    @Override
    public boolean isAsynchronous() {
        return true;
    }

    @Override
    public boolean generatesExactly() {
        return false;
    }

    @Override
    public Optional<Replay> replay(long calls) {
        return batches.isEmpty()
                ? Optional.empty()
                : Optional.of(new Replay(
                        (int) Math.min(givenCount, Math.min(calls, batches.size()) * shape.batchSize()),
                        null,
                        null,
                        null,
                        true));
    }

    @Override
    public List<InputSource> inputSources() {
        String prompts = !batches.isEmpty()
                ? givenCount + " of yours, "
                        + (changesPrompts()
                                ? "each after " + FRESH_WORDS + " random words against the prefix cache"
                                : "unchanged")
                : shape.sequenceLength() + " random words"
                        + (settings.inputSpread > 0 ? " +-" + Units.percent(settings.inputSpread) : "")
                        + (prefixWords > 0 ? ", the first " + prefixWords + " in common" : ", new in each request");
        List<InputSource> sources = new ArrayList<>(List.of(new InputSource("prompts", null, prompts)));
        if (shape.newTokens() > 0) {
            int least = (int) Math.ceil(shape.newTokens() * (1 - settings.outputSpread));
            sources.add(new InputSource(
                    "output",
                    null,
                    (settings.forcesLength ? "forced to " : "at most ")
                            + (least < shape.newTokens() ? least + " to " : "") + shape.newTokens() + " tokens"));
        }
        return sources;
    }

    /** Ends any stream that has outlasted its row. */
    @Override
    public void close() {
        underWay.forEach(request -> request.cancel(true));
    }
}
