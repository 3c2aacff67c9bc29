package dev.tensorgauge.examples;

import dev.langchain4j.data.segment.TextSegment;
import dev.langchain4j.model.embedding.EmbeddingModel;
import dev.langchain4j.model.embedding.onnx.OnnxEmbeddingModel;
import dev.langchain4j.model.embedding.onnx.PoolingMode;
import dev.tensorgauge.Benchmark;
import dev.tensorgauge.model.Model;
import dev.tensorgauge.run.Texts;
import java.nio.file.Path;

/** Measures a LangChain4j embedding model, tokenizing included. Give it a model.onnx and its tokenizer.json. */
public final class Lesson13LangChain4j {
    public static void main(String[] files) {
        // LangChain4j tokenizes with DJL, which would otherwise report to a cloud metadata address, and download code.
        System.setProperty("OPT_OUT_TRACKING", "true");
        System.setProperty("ai.djl.offline", "true");
        EmbeddingModel embedder =
                new OnnxEmbeddingModel(Path.of(files[0]), Path.of(files[1]), PoolingMode.MEAN, Runnable::run);

        // Any EmbeddingModel will do here, a remote one too.
        Model model = Model.ofTexts(
                "embedder",
                texts -> embedder.embedAll(texts.stream().map(TextSegment::from).toList()));
        System.out.println(Benchmark.of(model)
                .texts(Texts.builtIn())
                .batchSizes(1, 8)
                .warmup(8)
                .iterations(64)
                .run()
                .format("details"));
    }
}
