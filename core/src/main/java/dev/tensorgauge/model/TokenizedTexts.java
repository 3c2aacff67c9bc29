package dev.tensorgauge.model;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The user's texts as batches of token ids, in the order given, for a workload that pads each to its longest. */
public final class TokenizedTexts {
    private final List<String> texts;
    private final int batchSize;
    private final Map<String, Tokenizer.Tokens> encoded = new HashMap<>();
    private final List<int[][]> batches;

    public TokenizedTexts(List<String> texts, int batchSize, Tokenizer tokenizer) {
        this.texts = List.copyOf(texts);
        this.batchSize = batchSize;
        batches = Replay.batches(texts, batchSize).stream()
                .map(batch -> batch.stream()
                        .map(text ->
                                encoded.computeIfAbsent(text, tokenizer::encode).ids())
                        .toArray(int[][]::new))
                .toList();
    }

    public List<int[][]> batches() {
        return batches;
    }

    /** What so many calls held that took the batches in turn from the first. */
    public Replay replay(long calls) {
        double real = 0;
        double computed = 0;
        for (int index = 0; index < batches.size(); index++) {
            long times = (calls - index + batches.size() - 1) / batches.size();
            IntSummaryStatistics lengths =
                    Stream.of(batches.get(index)).mapToInt(ids -> ids.length).summaryStatistics();
            real += (double) times * lengths.getSum();
            computed += (double) times * batchSize * lengths.getMax();
        }
        List<String> used = texts.subList(0, (int) Math.min(texts.size(), Math.min(calls, batches.size()) * batchSize));
        int truncated = (int) used.stream()
                .filter(text -> requireNonNull(encoded.get(text)).truncated())
                .count();
        return new Replay(used.size(), real / calls / batchSize, 1 - real / computed, truncated, false);
    }
}
