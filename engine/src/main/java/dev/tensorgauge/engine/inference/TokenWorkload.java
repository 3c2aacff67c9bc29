package dev.tensorgauge.engine.inference;

import dev.tensorgauge.model.OpTime;
import dev.tensorgauge.model.Replay;
import dev.tensorgauge.model.Shape;
import dev.tensorgauge.model.TokenSink;
import dev.tensorgauge.model.TokenizedTexts;
import dev.tensorgauge.model.Tokenizer;
import dev.tensorgauge.model.Workload;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.LongFunction;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Times a program, on seeded random tokens or on tokenized texts. */
public final class TokenWorkload implements Workload<int[][]> {
    private static final int RANDOM_BATCHES = 8;

    private final Program program;
    private final BiFunction<Integer, RandomGenerator, int[][]> batches;
    private final int poolSize;
    private final LongFunction<Optional<Replay>> replay;

    private TokenWorkload(
            Program program,
            BiFunction<Integer, RandomGenerator, int[][]> batches,
            int poolSize,
            LongFunction<Optional<Replay>> replay) {
        this.program = program;
        this.batches = batches;
        this.poolSize = poolSize;
        this.replay = replay;
    }

    public static TokenWorkload random(Network network, Shape shape) {
        int vocabulary = network.architecture().vocabulary();
        // The lowest ids are padding and other marks.
        int first = Math.min(4, vocabulary - 1);
        return new TokenWorkload(
                network.compile(shape.batchSize(), Set.of(shape.sequenceLength()), shape.newTokens()),
                (_, random) -> Stream.generate(() -> random.ints(shape.sequenceLength(), first, vocabulary)
                                .toArray())
                        .limit(shape.batchSize())
                        .toArray(int[][]::new),
                RANDOM_BATCHES,
                _ -> Optional.empty());
    }

    /** Batches texts in the order given, each batch padded to its longest. */
    public static TokenWorkload replaying(Network network, Shape shape, List<String> texts, Tokenizer tokenizer) {
        TokenizedTexts tokenized = new TokenizedTexts(texts, shape.batchSize(), tokenizer);
        List<int[][]> batches = tokenized.batches();
        batches.forEach(batch -> network.check(batch, shape.newTokens()));

        Set<Integer> lengths = batches.stream().map(Program::longest).collect(Collectors.toSet());
        return new TokenWorkload(
                network.compile(shape.batchSize(), lengths, shape.newTokens()),
                (index, _) -> batches.get(index),
                batches.size(),
                calls -> Optional.of(tokenized.replay(calls)));
    }

    @Override
    public int poolSize() {
        return poolSize;
    }

    @Override
    public int[][] input(int index, RandomGenerator random) {
        return batches.apply(index, random);
    }

    @Override
    public Object call(int[][] input, TokenSink tokens) {
        return program.run(input, tokens);
    }

    @Override
    public List<OpTime> profile(int[][] input) {
        return program.profile(input);
    }

    @Override
    public OptionalLong kvCacheBytes() {
        return program.kvCacheBytes();
    }

    @Override
    public Optional<Replay> replay(long calls) {
        return replay.apply(calls);
    }

    @Override
    public void close() {
        program.close();
    }
}
