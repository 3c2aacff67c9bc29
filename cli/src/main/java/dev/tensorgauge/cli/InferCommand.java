package dev.tensorgauge.cli;

import dev.tensorgauge.engine.Session;
import dev.tensorgauge.internal.Json;
import dev.tensorgauge.model.Precision;
import dev.tensorgauge.model.Tokenizer;
import dev.tensorgauge.model.Variant;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code tensorgauge infer}. */
@Command(
        name = "infer",
        description = "Print an encoder's embedding, or a decoder's logits at the last position.",
        footerHeading = "%nExamples:%n",
        footer = {
            "  tensorgauge infer minilm-l6 --text 'A cat sat on the mat.'",
            "  tensorgauge infer gpt2 --ids 464,3290 --precision int8 --generate 8"
        })
final class InferCommand implements Callable<Integer> {
    @Parameters(paramLabel = "MODEL", description = "A hub id, a folder or a preset.")
    String model = "";

    @Option(names = "--ids", paramLabel = "N,N", description = "Token ids.")
    @Nullable
    String ids;

    @Option(names = "--text", paramLabel = "TEXT", description = "A text, for the checkpoint's tokenizer.")
    @Nullable
    String text;

    @Option(
            names = "--precision",
            paramLabel = "P",
            description = "The precision (default: the checkpoint's own, or fp32).")
    @Nullable
    String precision;

    @Option(names = "--backend", paramLabel = "NAME", description = "cpu (default), cuda, cuda:N or auto.")
    @Nullable
    String backend;

    @Option(names = "--threads", paramLabel = "N", description = "Threads (default: all processors).")
    @Nullable
    Integer threads;

    @Option(names = "--generate", paramLabel = "N", description = "Also print the N tokens that greedy decoding adds.")
    @Nullable
    Integer generate;

    @Option(names = "--random-weights", description = "Use seeded weights, which need only the config.")
    boolean randomWeights;

    @Override
    public Integer call() {
        if ((ids == null) == (text == null)) {
            throw new IllegalArgumentException("infer takes one input; give either --ids or --text");
        }
        int[] given = ids == null ? null : Arguments.integers(ids, "--ids");
        Variant variant = new Variant(backend, precision == null ? null : Precision.of(precision), threads);
        try (Session session =
                ModelOptions.checkpoint(model, randomWeights).showingDownloads().open(variant)) {
            int[] tokens = given != null ? given : tokenize(session, Objects.requireNonNull(text));
            Map<String, Object> result = new LinkedHashMap<>(Map.of("output", session.infer(tokens)[0]));
            if (generate != null) {
                result.put("tokens", session.generate(generate, tokens)[0]);
            }
            session.warnings().forEach(warning -> System.err.println("warning: " + warning));
            Output.print(Json.write(result) + "\n");
        }
        return Main.DONE;
    }

    private static int[] tokenize(Session session, String text) {
        Tokenizer.Tokens tokens = session.tokenize(text);
        if (tokens.truncated()) {
            System.err.println(
                    "warning: the text was cut to the " + tokens.ids().length + " tokens that the model takes");
        }
        return tokens.ids();
    }
}
