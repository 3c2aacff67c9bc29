package dev.tensorgauge.model;

import dev.tensorgauge.internal.Require;
import dev.tensorgauge.internal.ServerNames;
import java.util.Locale;
import java.util.ServiceLoader;

/** What a MODEL string stands for. */
final class ModelNames {
    private ModelNames() {}

    static Model find(String model, boolean showsDownloads) {
        String text = Require.named(model, "the model").strip();
        String artifact = ServerNames.isServer(text)
                ? "openai"
                : text.toLowerCase(Locale.ROOT).contains(".onnx") ? "onnxruntime" : "cpu-backend";
        return ModelRecipe.parse(text)
                .map(ModelRecipe::build)
                .or(() -> ServiceLoader.load(ModelProvider.class).stream()
                        .flatMap(provider -> provider.get().find(text, showsDownloads).stream())
                        .findFirst())
                .orElseThrow(() -> new IllegalArgumentException("nothing on the class path can run '" + text
                        + "'; add the dependency dev.tensorgauge:tensorgauge-" + artifact));
    }
}
