package dev.tensorgauge.engine;

import dev.tensorgauge.engine.arch.Decoder;
import dev.tensorgauge.engine.checkpoint.Source;
import dev.tensorgauge.engine.inference.Network;
import dev.tensorgauge.engine.inference.Program;
import dev.tensorgauge.engine.inference.StandInTokenizer;
import dev.tensorgauge.engine.inference.TokenWorkload;
import dev.tensorgauge.engine.weights.Scheme;
import dev.tensorgauge.engine.weights.WeightSource;
import dev.tensorgauge.internal.Require;
import dev.tensorgauge.model.DeviceLimits;
import dev.tensorgauge.model.Evaluator;
import dev.tensorgauge.model.LoadedModel;
import dev.tensorgauge.model.Shape;
import dev.tensorgauge.model.TokenSink;
import dev.tensorgauge.model.Tokenizer;
import dev.tensorgauge.model.Workload;
import dev.tensorgauge.profile.DeviceProbe;
import dev.tensorgauge.profile.EngineProfile;
import dev.tensorgauge.profile.LoadProfile;
import dev.tensorgauge.profile.LoadTimes;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;

/** A checkpoint loaded at one precision on one backend. Its methods may be called from several threads. */
public final class Session implements LoadedModel {
    private static final String RANDOM_WEIGHTS =
            "the weights are random: speed and memory are real, but outputs mean nothing";
    private static final String NO_TOKENIZER = "text input needs the dependency dev.tensorgauge:tensorgauge-tokenizers";

    // Every position of a text has a vocabulary of logits, which for a long one would take gigabytes.
    private static final int MOST_TOKENS_COMPARED = 512;

    private final Network network;
    private final Source source;
    private final WeightSource weights;
    private final LoadTimes loadTimes;
    private final List<String> warnings = new CopyOnWriteArrayList<>();
    private final Map<Integer, Tokenizer> tokenizers = new HashMap<>();

    Session(Network network, Source source, WeightSource weights, List<String> warnings, LoadTimes loadTimes) {
        this.network = network;
        this.source = source;
        this.weights = weights;
        this.loadTimes = loadTimes;
        if (weights.isRandom()) {
            this.warnings.add(RANDOM_WEIGHTS);
        }
        this.warnings.addAll(network.backend().warnings());
        this.warnings.addAll(warnings);
    }

    /**
     * For each sequence of token ids, an encoder's pooled embedding or a decoder's logits at its last position. The
     * sequences run as one padded batch.
     */
    public float[][] infer(int[]... sequences) {
        return (float[][]) runOnce(sequences, 0);
    }

    /** The tokens that greedy decoding adds to each prompt: always {@code count}, whatever the model emits. */
    public int[][] generate(int count, int[]... prompts) {
        if (!(network.architecture() instanceof Decoder)) {
            throw new IllegalArgumentException(network.name() + " is an encoder and generates no tokens; use infer");
        }
        return (int[][]) runOnce(prompts, Require.atLeast(1, count, "the count of tokens to generate"));
    }

    private Object runOnce(int[][] sequences, int newTokens) {
        network.check(sequences, newTokens);
        int longest = Stream.of(sequences).mapToInt(ids -> ids.length).max().orElseThrow();
        try (Program program = network.compile(sequences.length, Set.of(longest), newTokens)) {
            return program.run(sequences, TokenSink.NONE);
        }
    }

    /** A text's ids by the checkpoint's tokenizer.json, cut to what the model takes. */
    public Tokenizer.Tokens tokenize(String text) {
        return tokenizer(Integer.MAX_VALUE).encode(text);
    }

    /** The path that runs, and where the load's time went. */
    public EngineProfile engineProfile() {
        return new EngineProfile(network.backend().compute(), loadTimes, null, false);
    }

    private synchronized Tokenizer tokenizer(int mostTokens) {
        int most = Math.min(
                mostTokens,
                Math.min(
                        network.architecture().maxTokens(),
                        network.sentences().maxTokens().orElse(mostTokens)));
        return tokenizers.computeIfAbsent(most, this::openTokenizer);
    }

    private Tokenizer openTokenizer(int mostTokens) {
        Optional<Tokenizer.Provider> provider =
                ServiceLoader.load(Tokenizer.Provider.class).findFirst();
        Optional<Path> file = provider.flatMap(_ -> source.file("tokenizer.json", LoadProfile.off()));
        if (file.isEmpty() && weights.isRandom()) {
            return new StandInTokenizer(network.architecture().vocabulary(), mostTokens);
        }
        if (file.isEmpty()) {
            throw new IllegalArgumentException(
                    provider.isEmpty()
                            ? NO_TOKENIZER
                            : network.name()
                                    + " has no tokenizer.json, which text input needs; add it, or give token ids");
        }
        try {
            return provider.orElseThrow()
                    .open(file.get(), mostTokens, network.sentences().lowerCase());
        } catch (IOException e) {
            throw new IllegalArgumentException(file.get() + " can't be read (" + e + "); download it again", e);
        }
    }

    @Override
    public Workload<?> prepare(Shape shape) {
        Network.checkLength(network.name(), network.architecture(), shape.sequenceLength(), shape.newTokens());
        return TokenWorkload.random(network, shape);
    }

    @Override
    public Workload<?> replay(Shape shape, List<String> texts) {
        int room = network.architecture().maxTokens() - Math.max(0, shape.newTokens() - 1);
        Tokenizer tokenizer = tokenizer(shape.hasSequenceLength() ? shape.sequenceLength() : room);
        if (tokenizer instanceof StandInTokenizer) {
            warnings.add("there is no tokenizer, so texts are split at words and their lengths are only close to real");
        }
        return TokenWorkload.replaying(network, shape, texts, tokenizer);
    }

    @Override
    public Evaluator evaluator() {
        if (weights.savedScheme().filter(saved -> saved != Scheme.FP32).isPresent()) {
            throw new UnsupportedOperationException(
                    "a quantized checkpoint has no fp32 weights to compare with; measure accuracy on the original model");
        }
        Tokenizer tokenizer =
                tokenizer(network.architecture() instanceof Decoder ? MOST_TOKENS_COMPARED : Integer.MAX_VALUE);
        return new Evaluator() {
            @Override
            public Output evaluate(String text) {
                int[] ids = tokenizer.encode(text).ids();
                if (network.architecture() instanceof Decoder decoder) {
                    network.check(new int[][] {ids}, 0);
                    return new Logits(network.allLogits(decoder, ids), Arrays.copyOfRange(ids, 1, ids.length));
                }
                return new Embedding(infer(ids)[0]);
            }

            @Override
            public Optional<String> caveat() {
                return weights.isRandom()
                        ? Optional.of("with random weights, accuracy means little; measure it on the real checkpoint")
                        : Optional.empty();
            }
        };
    }

    @Override
    public Optional<String> compute() {
        return Optional.of(network.backend().compute());
    }

    @Override
    public Optional<DeviceProbe> device() {
        return network.backend().device();
    }

    @Override
    public Optional<DeviceLimits> limits() {
        return network.backend().limits();
    }

    /** The weights as they are held, scales included. */
    @Override
    public OptionalLong weightsBytes() {
        return OptionalLong.of(weights.weights().stream()
                .mapToLong(network.scheme()::heldBytes)
                .sum());
    }

    @Override
    public List<String> warnings() {
        return warnings.stream().distinct().toList();
    }

    @Override
    public synchronized void close() {
        network.backend().close();
        tokenizers.values().forEach(Tokenizer::close);
        tokenizers.clear();
    }
}
