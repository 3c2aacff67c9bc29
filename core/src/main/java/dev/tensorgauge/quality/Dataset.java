package dev.tensorgauge.quality;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tensorgauge.internal.Json;
import dev.tensorgauge.internal.Sha256;
import dev.tensorgauge.model.Example;
import dev.tensorgauge.model.Skill;
import dev.tensorgauge.model.Task;
import dev.tensorgauge.model.TextInput;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Labelled data that has been read, as plain data that a fork can take.
 *
 * @param documents texts by their ids; a passage that is not here is its own id
 * @param labelNames what the user called the labels' numbers, if anything
 * @param dropped how many rows were left out, for each reason
 * @param notes how it was read
 */
public record Dataset(
        String name,
        Task task,
        List<Example> examples,
        Map<String, String> documents,
        List<String> labelNames,
        Map<String, Long> dropped,
        List<String> notes) {
    // Enough for the lengths to be typical, and few enough that each row's calls get through them.
    private static final int TIMED_INPUTS = 256;

    private static final int INPUTS_IN_A_PART = 4000;
    private static final int DOCUMENTS_IN_A_PART = 20_000;

    /** So many of its examples, in their order. Retrieval still searches every document. */
    public Dataset sample(int count, long seed) {
        if (count >= examples.size()) {
            return this;
        }
        List<Example> chosen = shuffled(
                        IntStream.range(0, examples.size()).boxed().toList(), seed)
                .stream()
                .limit(count)
                .sorted()
                .map(examples::get)
                .toList();
        String note = "A sample of " + count + " of its " + examples.size() + " examples, with the seed " + seed + ".";
        return new Dataset(
                name,
                task,
                chosen,
                documents,
                labelNames,
                dropped,
                Stream.concat(notes.stream(), Stream.of(note)).toList());
    }

    /** The part that latency is measured on. */
    public Dataset forTiming(long seed) {
        Dataset part = new Dataset(name, task, shuffled(examples, seed), documents, labelNames, Map.of(), List.of())
                .inParts(TIMED_INPUTS)
                .get(0);
        return task == Task.RETRIEVAL ? part.with(part.examples, Map.of()) : part;
    }

    /** What a model of this kind is timed on: its inputs in a random order, and for retrieval the queries alone. */
    public List<TextInput> timedInputs(Skill.Kind kind) {
        List<TextInput> all = shuffled(
                examples.stream()
                        .flatMap(example -> inputsOf(example, kind).stream())
                        .toList(),
                0);
        return all.subList(0, Math.min(all.size(), TIMED_INPUTS));
    }

    String whatIsTimed(Skill.Kind kind) {
        String sample =
                switch (inputsOf(examples.get(0), kind).get(0).kind()) {
                    case PAIR -> "pair";
                    case WORDS -> "sentence";
                    default -> task == Task.RETRIEVAL ? "query, without the documents" : "text";
                };
        return "Latency is measured on this data, and a sample is one " + sample + ".";
    }

    /** Pieces that are evaluated, and kept in the journal, one by one: of its documents if those are searched, or else of its examples. */
    public List<Dataset> parts(boolean searchesDocuments) {
        if (!searchesDocuments) {
            return inParts(INPUTS_IN_A_PART);
        }
        List<Map<String, String>> pieces = new ArrayList<>();
        documents.forEach((id, text) -> {
            if (pieces.isEmpty() || pieces.get(pieces.size() - 1).size() == DOCUMENTS_IN_A_PART) {
                pieces.add(new LinkedHashMap<>());
            }
            pieces.get(pieces.size() - 1).put(id, text);
        });
        return pieces.stream().map(piece -> with(examples, piece)).toList();
    }

    private List<Dataset> inParts(int inputs) {
        List<Dataset> parts = new ArrayList<>();
        for (int from = 0, to = 0; from < examples.size(); from = to) {
            Map<String, String> needed = new LinkedHashMap<>();
            for (int size = 0; to < examples.size() && size < inputs; to++) {
                Set<String> judged =
                        task == Task.RERANKING ? examples.get(to).relevance().keySet() : Set.of();
                judged.stream().filter(documents::containsKey).forEach(id -> needed.put(id, document(id)));
                size += Math.max(1, judged.size());
            }
            parts.add(with(examples.subList(from, to), needed));
        }
        return parts;
    }

    private Dataset with(List<Example> some, Map<String, String> theirDocuments) {
        return new Dataset(name, task, some, theirDocuments, labelNames, Map.of(), List.of());
    }

    /** What one example asks of a model. For an embedder that reranks, the query comes before its passages. */
    List<TextInput> inputsOf(Example example, Skill.Kind kind) {
        List<String> texts = example.texts();
        TextInput query = TextInput.of(TextInput.Kind.QUERY, texts.get(0));
        Stream<String> passages = example.relevance().keySet().stream().map(this::document);
        return switch (task) {
            case SIMILARITY ->
                kind == Skill.Kind.SCORER
                        ? List.of(new TextInput(TextInput.Kind.PAIR, texts))
                        : texts.stream()
                                .map(text -> TextInput.of(TextInput.Kind.TEXT, text))
                                .toList();
            case CLASSIFICATION ->
                List.of(new TextInput(texts.size() == 1 ? TextInput.Kind.TEXT : TextInput.Kind.PAIR, texts));
            case TAGGING -> List.of(new TextInput(TextInput.Kind.WORDS, texts));
            case RETRIEVAL -> List.of(query);
            case RERANKING ->
                kind == Skill.Kind.SCORER
                        ? passages.map(passage -> TextInput.of(TextInput.Kind.PAIR, texts.get(0), passage))
                                .toList()
                        : Stream.concat(
                                        Stream.of(query),
                                        passages.map(passage -> TextInput.of(TextInput.Kind.DOCUMENT, passage)))
                                .toList();
        };
    }

    String document(String id) {
        return documents.getOrDefault(id, id);
    }

    /** The same for the same examples and documents, however their file was laid out. */
    public String fingerprint() {
        MessageDigest digest = Sha256.digest();
        Stream<Object> content = Stream.concat(
                examples.stream().map(example -> example.withId("")),
                new TreeMap<>(documents).entrySet().stream().map(entry -> List.of(entry.getKey(), entry.getValue())));
        Stream.concat(Stream.of(task, labelNames), content)
                .forEach(part -> digest.update(Json.write(part).getBytes(UTF_8)));
        return HexFormat.of().formatHex(digest.digest(), 0, 16);
    }

    static <T> List<T> shuffled(List<T> items, long seed) {
        List<T> copy = new ArrayList<>(items);
        Collections.shuffle(copy, new Random(seed));
        return copy;
    }
}
