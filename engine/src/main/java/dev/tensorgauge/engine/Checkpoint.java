package dev.tensorgauge.engine;

import dev.tensorgauge.engine.arch.Architecture;
import dev.tensorgauge.engine.arch.Decoder;
import dev.tensorgauge.engine.arch.Encoder;
import dev.tensorgauge.engine.checkpoint.Config;
import dev.tensorgauge.engine.checkpoint.SentenceSetup;
import dev.tensorgauge.engine.checkpoint.Source;
import dev.tensorgauge.engine.checkpoint.TensorStore;
import dev.tensorgauge.engine.weights.QuantizedCheckpoint;
import dev.tensorgauge.engine.weights.Scheme;
import dev.tensorgauge.engine.weights.WeightSource;
import dev.tensorgauge.internal.TextFiles;
import dev.tensorgauge.profile.LoadProfile;
import dev.tensorgauge.profile.Span;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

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
                    architecture instanceof Encoder ? SentenceSetup.read(source, profile) : SentenceSetup.PLAIN_MEAN;
            WeightSource weights = randomWeights
                    ? WeightSource.random(architecture)
                    : WeightSource.open(architecture, TensorStore.open(source, profile));
            return new Checkpoint(source, config, architecture, sentences, weights);
        }
    }

    /** What a reader of numbers taken at this precision must know. */
    List<String> warnings(Scheme scheme) {
        List<String> warnings = new ArrayList<>();
        config.texts("architectures").stream()
                .filter(name -> name.matches(".*For(\\w*Classification|QuestionAnswering|MultipleChoice)"))
                .findFirst()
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
        return architecture instanceof Encoder && source.isUnknown(SentenceSetup.MODULES);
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
            for (String name : Stream.concat(sentences.files().stream(), Stream.of("tokenizer.json"))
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
