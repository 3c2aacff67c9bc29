package dev.tensorgauge.engine;

import dev.tensorgauge.engine.arch.Architecture;
import dev.tensorgauge.engine.arch.Decoder;
import dev.tensorgauge.engine.arch.Encoder;
import dev.tensorgauge.engine.arch.TaskEncoder;
import dev.tensorgauge.engine.checkpoint.Source;
import dev.tensorgauge.engine.checkpoint.TensorStore;
import dev.tensorgauge.engine.weights.QuantizedCheckpoint;
import dev.tensorgauge.engine.weights.Scheme;
import dev.tensorgauge.engine.weights.WeightSource;
import dev.tensorgauge.internal.TextFiles;
import dev.tensorgauge.profile.LoadProfile;
import dev.tensorgauge.profile.Span;
import dev.tensorgauge.text.Config;
import dev.tensorgauge.text.SentenceSetup;
import dev.tensorgauge.text.TaskHead;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A checkpoint's config and weights, read and checked against each other, and not yet on any backend. */
record Checkpoint(
        Source source, Config config, Architecture architecture, SentenceSetup sentences, WeightSource weights) {
    /** The key in a saved config that tells its precision before any weights are downloaded. */
    static final String SAVED_PRECISION = "tensorgauge_precision";

    private static final String UNKNOWN_POOLING =
            "the hub could not be asked whether this model has sentence-transformers pooling";

    static Checkpoint read(Source source, boolean randomWeights, LoadProfile profile) {
        try (Span _ = profile.phase(LoadProfile.PARSE)) {
            Config config = source.config(profile);
            Architecture architecture = Architecture.of(config);
            if (architecture instanceof Decoder
                    && source.file(SentenceSetup.MODULES, profile).isPresent()) {
                throw new IllegalArgumentException(
                        source.pinned()
                                + " is a decoder that sentence-transformers pools into an embedding, which is not supported; use an encoder");
            }
            SentenceSetup sentences =
                    architecture instanceof Encoder ? source.sentences(profile) : SentenceSetup.PLAIN_MEAN;
            TensorStore store = randomWeights ? null : tensors(source, sentences, profile);
            if (architecture instanceof Encoder encoder) {
                // A checkpoint may have been saved, or quantized, without the head that its config names.
                boolean hasHead = store == null
                        || store.tensors().keySet().stream().anyMatch(name -> name.startsWith("classifier."));
                architecture = new TaskEncoder(encoder, hasHead ? headOf(config, sentences) : null, sentences);
            }
            WeightSource weights =
                    store == null ? WeightSource.random(architecture) : WeightSource.open(architecture, store);
            return new Checkpoint(source, config, architecture, sentences, weights);
        }
    }

    static TensorStore tensors(Source source, SentenceSetup sentences, LoadProfile profile) {
        TensorStore store = TensorStore.open(source, profile);
        for (SentenceSetup.Dense dense : sentences.dense()) {
            store = QuantizedCheckpoint.isOne(store) ? store : store.plus(source, dense.folder(), profile);
        }
        return store;
    }

    /** A model that sentence-transformers pools is an embedder, whatever it was first trained as. */
    static @Nullable TaskHead headOf(Config config, SentenceSetup sentences) {
        return sentences.isPooled() ? null : TaskHead.of(config).orElse(null);
    }

    /** The class whose head gives the model's real output, if that head is not run. */
    Optional<String> headNotRun() {
        boolean runs = architecture instanceof TaskEncoder encoder && encoder.head() != null;
        return TaskHead.classOf(config).filter(_ -> !runs && !sentences.isPooled());
    }

    /** What a reader of numbers taken at this precision must know. */
    List<String> warnings(Scheme scheme) {
        List<String> warnings = new ArrayList<>();
        headNotRun()
                .ifPresent(name -> warnings.add(
                        "the task head of " + name + " is not run; the figures and outputs are the base model's"));
        if (poolingIsUnknown()) {
            warnings.add(UNKNOWN_POOLING + ", so the plain mean is used; run once online");
        }
        if (scheme == Scheme.INT4_ROTATED) {
            warnings.add("int4-rotated is small on disk only: it runs, and takes memory, as fp32");
        }
        weights.savedScheme()
                .filter(saved -> saved != scheme)
                .ifPresent(saved -> warnings.add("the checkpoint was saved at " + saved.precision()
                        + ", so it keeps that loss at " + scheme.precision() + "; start from the original model"));
        return warnings;
    }

    private boolean poolingIsUnknown() {
        return architecture instanceof Encoder
                && source.whyUnknown(SentenceSetup.MODULES).isPresent();
    }

    /** Writes a quantized copy beside its place, and renames it into place once it is whole. */
    void save(Scheme scheme, Path folder, LoadProfile profile) throws IOException {
        if (poolingIsUnknown()) {
            throw new IllegalArgumentException(
                    UNKNOWN_POOLING + ", and a wrong guess would be saved for good; run once online");
        }
        Path temporary = Files.createDirectory(TextFiles.temporaryBeside(folder));
        try {
            TextFiles.write(
                    temporary.resolve("config.json"),
                    config.toJsonWith(SAVED_PRECISION, scheme.precision().name()));
            if (source instanceof Source.Carried && architecture instanceof Encoder) {
                for (Map.Entry<String, String> file : sentences.asFiles().entrySet()) {
                    TextFiles.write(temporary.resolve(file.getKey()), file.getValue());
                }
            }
            for (String name : Stream.concat(
                            sentences.files().stream(),
                            Stream.of("tokenizer.json", "tokenizer_config.json", "vocab.txt", "added_tokens.json"))
                    .distinct()
                    .toList()) {
                Optional<Path> file = source.file(name, profile);
                if (file.isPresent()) {
                    TextFiles.write(temporary.resolve(name), TextFiles.read(file.get()));
                }
            }
            QuantizedCheckpoint.write(weights, scheme, temporary.resolve(TensorStore.SINGLE_FILE), profile);
            Files.move(temporary, Files.exists(folder) ? folder.toRealPath() : folder, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            TextFiles.deleteTree(temporary);
        }
    }
}
