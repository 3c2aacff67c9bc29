package dev.tensorgauge.cli;

import dev.tensorgauge.engine.Pretrained;
import dev.tensorgauge.model.Model;
import dev.tensorgauge.model.ModelRecipe;
import dev.tensorgauge.model.Precision;
import dev.tensorgauge.onnx.OnnxModel;
import java.io.File;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that say what a MODEL argument stands for. */
final class ModelOptions {
    static final String KINDS =
            "A hub id, a folder, a preset, an .onnx file, fp32=a.onnx,int8=b.onnx, or factory:CLASS[:ARGUMENT,...]";

    private static final String FACTORY = "factory:";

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

    /** A {@link ModelFactory} class and its arguments, if that is what this names. */
    static Optional<ModelRecipe> recipe(String model) {
        if (!model.startsWith(FACTORY)) {
            return Optional.empty();
        }
        String[] parts = model.substring(FACTORY.length()).split(":", 2);
        return Optional.of(new ModelRecipe(parts[0], parts.length == 1 ? List.of() : List.of(parts[1].split(","))));
    }

    /** Each flag applies to the models that it is for, and there must be one. Factories are found on the class path. */
    List<Model> all(List<String> models, @Nullable String classPath, boolean showsDownloads) {
        if ((tokenizer != null || !dimensions.isEmpty()) && models.stream().noneMatch(ModelOptions::isOnnx)) {
            throw new IllegalArgumentException("--tokenizer and --dimension are for ONNX files, and "
                    + models.getFirst() + " is none; leave them out");
        }
        if (randomWeights && models.stream().allMatch(ModelOptions::isOnnx)) {
            throw new IllegalArgumentException("an ONNX file has its weights in it; leave out --random-weights");
        }
        return models.stream()
                .map(model -> recipe(model)
                        .map(recipe -> ClassPath.build(recipe, classPath))
                        .orElseGet(() -> ofFiles(model, showsDownloads)))
                .toList();
    }

    private static boolean isOnnx(String model) {
        return !model.startsWith(FACTORY)
                && model.strip().toLowerCase(Locale.ROOT).endsWith(".onnx");
    }

    private Model ofFiles(String model, boolean showsDownloads) {
        if (!isOnnx(model)) {
            Pretrained checkpoint = checkpoint(model, randomWeights);
            return showsDownloads ? checkpoint.showingDownloads() : checkpoint;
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
