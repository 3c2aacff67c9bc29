package dev.tensorgauge.engine.provider;

import dev.tensorgauge.engine.Pretrained;
import dev.tensorgauge.hub.OnnxNames;
import dev.tensorgauge.internal.ServerNames;
import dev.tensorgauge.model.Model;
import dev.tensorgauge.model.ModelProvider;
import java.util.Optional;

/** Takes every MODEL string that names no ONNX file and no server, since folders and hub ids have no mark of their own. */
public final class CheckpointProvider implements ModelProvider {
    @Override
    public Optional<Model> find(String model, boolean showsDownloads) {
        return OnnxNames.isOnnx(model) || ServerNames.isServer(model)
                ? Optional.empty()
                : Optional.of(showsDownloads ? Pretrained.of(model).showingDownloads() : Pretrained.of(model));
    }
}
