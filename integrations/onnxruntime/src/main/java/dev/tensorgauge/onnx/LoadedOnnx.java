package dev.tensorgauge.onnx;

import ai.onnxruntime.OrtEnvironment;
import dev.tensorgauge.internal.Jvm;
import dev.tensorgauge.model.Evaluator;
import dev.tensorgauge.model.LoadedModel;
import dev.tensorgauge.model.Shape;
import dev.tensorgauge.model.TokenizedTexts;
import dev.tensorgauge.model.Tokenizer;
import dev.tensorgauge.model.Workload;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;

/** One open session, as the harness sees it. */
final class LoadedOnnx implements LoadedModel {
    /** The positions of most encoders; a graph doesn't say how many it has. */
    private static final int USUAL_MOST_TOKENS = 512;

    private final SharedSession session;
    private final InputMaker inputs;
    private final @Nullable Path tokenizerFile;
    private OptionalLong weightsBytes = OptionalLong.empty();

    LoadedOnnx(SharedSession session, InputMaker inputs, @Nullable Path tokenizerFile) {
        this.session = session;
        this.inputs = inputs;
        this.tokenizerFile = tokenizerFile;
    }

    @Override
    public Workload<?> prepare(Shape shape) {
        Shape whole = inputs.complete(shape);
        inputs.check(whole);
        return new OnnxWorkload(session, (index, random) -> inputs.random(whole, random), null);
    }

    @Override
    public Workload<?> replay(Shape shape, List<String> texts) throws IOException {
        if (!inputs.takesTokens() || inputs.fixedLength().isPresent()) {
            throw new IllegalArgumentException(
                    "texts at their real lengths need an input_ids with a dynamic length; leave the texts out");
        }
        try (Tokenizer tokenizer = tokenizer(shape.hasSequenceLength() ? shape.sequenceLength() : USUAL_MOST_TOKENS)) {
            TokenizedTexts tokenized = new TokenizedTexts(texts, shape.batchSize(), tokenizer);
            return new OnnxWorkload(
                    session, (index, random) -> inputs.of(tokenized.batches().get(index)), tokenized);
        }
    }

    @Override
    public Evaluator evaluator() throws IOException {
        return inputs.takesTokens()
                ? new TextEvaluator(
                        session, inputs, tokenizer(inputs.fixedLength().orElse(USUAL_MOST_TOKENS)))
                : new NoiseEvaluator(session, inputs);
    }

    private Tokenizer tokenizer(int mostTokens) throws IOException {
        if (tokenizerFile == null) {
            throw new IllegalArgumentException(
                    "texts need a tokenizer.json; put it beside the model, or name it with withTokenizer or --tokenizer");
        }
        return ServiceLoader.load(Tokenizer.Provider.class)
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(
                        "text input needs the dependency dev.tensorgauge:tensorgauge-tokenizers"))
                .open(tokenizerFile, mostTokens, false);
    }

    @Override
    public Optional<String> compute() {
        return Optional.of("ONNX Runtime " + OrtEnvironment.getEnvironment().getVersion());
    }

    @Override
    public synchronized OptionalLong weightsBytes() {
        if (weightsBytes.isEmpty()) {
            weightsBytes = session.origin().stream()
                    .mapToLong(origin -> OnnxFile.bytes(origin.file()))
                    .findFirst();
        }
        return weightsBytes;
    }

    /** Absent if it shows no rise, as when the allocator reuses what an earlier session freed. */
    @Override
    public OptionalLong nativeBytes() {
        Long before =
                session.origin().map(SharedSession.Origin::nativeBytesBefore).orElse(null);
        Long now = Jvm.nativeCommittedBytes();
        return before == null || now == null || now <= before ? OptionalLong.empty() : OptionalLong.of(now - before);
    }

    @Override
    public List<String> warnings() {
        List<String> warnings = new ArrayList<>(inputs.warnings());
        if (session.origin().isEmpty()) {
            warnings.add(
                    "the session was already open, so the load time is not its own; give the file to measure that");
        }
        return warnings;
    }

    @Override
    public void close() {
        session.close();
    }
}
