package dev.tensorgauge.cli;

import dev.tensorgauge.engine.Pretrained;
import dev.tensorgauge.model.Model;
import dev.tensorgauge.model.Precision;
import dev.tensorgauge.onnx.OnnxModel;
import java.io.File;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that say what a MODEL argument stands for. */
final class ModelOptions {
    static final String KINDS = "A hub id, a folder, a preset, an .onnx file, or fp32=a.onnx,int8=b.onnx";

    private static final Pattern NAMED_FILE = Pattern.compile("(?is)\\s*([\\w-]+)=(.+?\\.onnx)\\s*(?:,|$)");

    @Option(names = "--random-weights", description = "Use seeded weights, which need only the config.")
    boolean randomWeights;

    @Option(
            names = "--tokenizer",
            paramLabel = "FILE",
            description = "An ONNX model's tokenizer.json (default: the one beside it).")
    @Nullable
    Path tokenizer;

    @Option(
            names = "--dimension",
            paramLabel = "AXIS=N",
            split = ",",
            description = "The size of a dynamic axis of an ONNX model, as in height=384.")
    Map<String, Integer> dimensions = new LinkedHashMap<>();

    static Pretrained checkpoint(String model, boolean randomWeights) {
        Pretrained checkpoint = Pretrained.of(model);
        return randomWeights ? checkpoint.withRandomWeights() : checkpoint;
    }

    Model of(String model, boolean showsDownloads) {
        if (!model.strip().toLowerCase(Locale.ROOT).endsWith(".onnx")) {
            if (tokenizer != null || !dimensions.isEmpty()) {
                throw new IllegalArgumentException(
                        "--tokenizer and --dimension are for ONNX files, and " + model + " is none; leave them out");
            }
            Pretrained checkpoint = checkpoint(model, randomWeights);
            return showsDownloads ? checkpoint.showingDownloads() : checkpoint;
        }
        if (randomWeights) {
            throw new IllegalArgumentException("an ONNX file has its weights in it; leave out --random-weights");
        }
        OnnxModel onnx = tokenizer == null ? files(model) : files(model).withTokenizer(tokenizer);
        for (Map.Entry<String, Integer> dimension : dimensions.entrySet()) {
            onnx = onnx.withDimension(dimension.getKey().strip(), dimension.getValue());
        }
        return onnx;
    }

    private static OnnxModel files(String model) {
        if (!NAMED_FILE.matcher(model).lookingAt() || new File(model).exists()) {
            return OnnxModel.of(Path.of(model.strip()));
        }
        Map<Precision, Path> files = new LinkedHashMap<>();
        NAMED_FILE.matcher(model).results().forEach(named -> {
            if (files.put(Precision.of(named.group(1)), Path.of(named.group(2))) != null) {
                throw new IllegalArgumentException(
                        "two files are called " + named.group(1) + "; name each by its own precision");
            }
        });
        if (!NAMED_FILE.matcher(model).replaceAll("").isBlank()) {
            throw new IllegalArgumentException(
                    "not every file in '" + model + "' has a precision; write it like fp32=a.onnx,int8=b.onnx");
        }
        return OnnxModel.of(files.values().iterator().next().toString(), files);
    }
}
