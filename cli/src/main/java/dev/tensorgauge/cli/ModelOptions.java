package dev.tensorgauge.cli;

import dev.tensorgauge.engine.Pretrained;
import dev.tensorgauge.hub.OnnxNames;
import dev.tensorgauge.internal.ServerNames;
import dev.tensorgauge.model.Model;
import dev.tensorgauge.model.ModelRecipe;
import dev.tensorgauge.onnx.OnnxModel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The flags that say what a MODEL argument stands for. */
final class ModelOptions {
    static final String KINDS =
            "A hub id, a folder, a preset, an .onnx file here or on the hub, fp32=a.onnx,int8=b.onnx, openai:URL, or factory:CLASS[:ARGUMENT,...]";

    @Option(names = "--random-weights", description = "Use seeded weights, which need only the config.")
    boolean randomWeights;

    @Option(
            names = "--tokenizer",
            paramLabel = "FILE",
            description =
                    "An ONNX model's tokenizer.json (default: the one beside it), or one to count a server's tokens.")
    @Nullable
    Path tokenizer;

    @Option(
            names = "--dimension",
            paramLabel = "AXIS=N",
            split = ",",
            description = "The size of a dynamic axis of an ONNX model, as in height=384.")
    Map<String, Integer> dimensions = new LinkedHashMap<>();

    @Option(
            names = "--inputs",
            paramLabel = "FILE",
            split = ",",
            description = "An ONNX model's real inputs: .npz files, .npy files, or test_data_set folders.")
    List<Path> inputs = new ArrayList<>();

    @Option(
            names = "--value",
            paramLabel = "INPUT=N,N",
            description = "The value of all of an ONNX model's input, or of each of its elements.")
    List<String> values = new ArrayList<>();

    @Option(
            names = "--token-input",
            paramLabel = "INPUT",
            description = "The input of an ONNX model that takes token ids (default: the one named so).")
    @Nullable
    String tokenInput;

    @Option(
            names = "--onnx-optimization",
            paramLabel = "LEVEL",
            description = "none, basic, extended or all (default).")
    @Nullable
    String optimization;

    @Option(
            names = "--onnx-provider",
            paramLabel = "NAME",
            description = "An execution provider, such as cpu (default) or cuda.")
    @Nullable
    String provider;

    @Mixin
    EndpointOptions endpoints = new EndpointOptions();

    static Pretrained checkpoint(String model, boolean randomWeights) {
        Pretrained checkpoint = Pretrained.of(model);
        return randomWeights ? checkpoint.withRandomWeights() : checkpoint;
    }

    /** Each flag applies to the models that it is for, and there must be one. Factories are found on the class path. */
    List<Model> all(List<String> models, @Nullable String classPath, boolean showsDownloads) {
        long servers = models.stream().filter(ServerNames::isServer).count();
        endpoints.check(servers);
        boolean hasOnnxFlags = Stream.of(servers > 0 ? null : tokenizer, tokenInput, optimization, provider)
                        .anyMatch(Objects::nonNull)
                || dimensions.size() + inputs.size() + values.size() > 0;
        if (hasOnnxFlags && models.stream().noneMatch(ModelOptions::isOnnx)) {
            throw new IllegalArgumentException(
                    "--tokenizer, --dimension, --inputs, --value, --token-input and the --onnx flags are for ONNX files, and "
                            + models.getFirst() + " is none; leave them out");
        }
        if (randomWeights && models.stream().allMatch(ModelOptions::isOnnx)) {
            throw new IllegalArgumentException("an ONNX file has its weights in it; leave out --random-weights");
        }
        AtomicInteger endpoint = new AtomicInteger();
        return models.stream()
                .map(model -> ServerNames.isServer(model)
                        ? endpoints.of(model, endpoint.getAndIncrement(), tokenizer)
                        : ModelRecipe.parse(model)
                                .map(recipe -> ClassPath.build(recipe, classPath))
                                .orElseGet(() -> ofFiles(model, showsDownloads)))
                .toList();
    }

    private static boolean isOnnx(String model) {
        return ModelRecipe.parse(model).isEmpty() && !ServerNames.isServer(model) && OnnxNames.isOnnx(model);
    }

    private Model ofFiles(String name, boolean showsDownloads) {
        Model model = Model.of(name, showsDownloads);
        if (!(model instanceof OnnxModel found)) {
            return randomWeights && model instanceof Pretrained checkpoint ? checkpoint.withRandomWeights() : model;
        }
        OnnxModel onnx = tokenizer == null ? found : found.withTokenizer(tokenizer);
        for (Map.Entry<String, Integer> dimension : dimensions.entrySet()) {
            onnx = onnx.withDimension(dimension.getKey().strip(), dimension.getValue());
        }
        for (String value : values) {
            int equals = value.lastIndexOf('=');
            if (equals < 1) {
                throw new IllegalArgumentException("--value is '" + value + "'; write it like hop=4");
            }
            onnx = onnx.withValues(
                    value.substring(0, equals).strip(),
                    Arguments.words(value.substring(equals + 1)).stream()
                            .mapToDouble(number -> Arguments.number(number, "--value"))
                            .toArray());
        }
        onnx = inputs.isEmpty() ? onnx : onnx.withInputs(inputs.toArray(Path[]::new));
        onnx = tokenInput == null ? onnx : onnx.withTokenInput(tokenInput);
        onnx = optimization == null ? onnx : onnx.withOptimization(optimization);
        return provider == null ? onnx : onnx.withProvider(provider);
    }
}
