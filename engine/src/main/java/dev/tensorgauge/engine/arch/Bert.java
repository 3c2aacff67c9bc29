package dev.tensorgauge.engine.arch;

import dev.tensorgauge.engine.checkpoint.Config;
import dev.tensorgauge.engine.graph.Tensor;
import java.util.OptionalInt;

/** BERT, and RoBERTa and XLM-R, which differ from it only in how they number positions. */
final class Bert implements Encoder {
    private static final EncoderLayer.Names NAMES = new EncoderLayer.Names(
            "encoder.layer",
            "attention.self.query",
            "attention.self.key",
            "attention.self.value",
            "attention.output.dense",
            "attention.output.LayerNorm",
            "intermediate.dense",
            "output.dense",
            "output.LayerNorm");

    private final String prefix;
    private final OptionalInt positionlessId;
    private final int vocabulary;
    private final int width;
    private final int positions;
    private final int tokenTypes;
    private final int layers;
    private final EncoderLayer layer;

    private Bert(Config config, String prefix, OptionalInt positionlessId) {
        this.prefix = prefix;
        this.positionlessId = positionlessId;
        config.refuseFlag("is_decoder");
        config.refuseIf(
                !config.text("position_embedding_type", "absolute").equals("absolute"),
                "position_embedding_type",
                "absolute positions");
        vocabulary = config.size("vocab_size");
        width = config.size("hidden_size");
        positions = config.size("max_position_embeddings", 512);
        tokenTypes = config.size("type_vocab_size", 2);
        layers = Configs.layers(config, "num_hidden_layers");
        layer = new EncoderLayer(
                NAMES,
                Configs.heads(config, "num_attention_heads", width),
                config.size("intermediate_size"),
                Configs.activation(config, "hidden_act", "gelu"),
                (float) config.positive("layer_norm_eps", 1e-12));
    }

    static Bert bert(Config config) {
        return new Bert(config, "bert.", OptionalInt.empty());
    }

    static Bert roberta(Config config) {
        return new Bert(config, "roberta.", OptionalInt.of(config.index("pad_token_id", 1)));
    }

    @Override
    public Tensor hiddenStates(Net net, Feed feed) {
        net.beginEmbeddings();
        Tensor x = net.words("embeddings.word_embeddings", feed.ids(), vocabulary, width);
        // An input that is never written stays 0, the type of every token.
        x = net.plusEmbedding(x, "embeddings.token_type_embeddings", net.graph().indices(1), tokenTypes);
        x = net.plusEmbedding(x, "embeddings.position_embeddings", feed.positions(), positions);
        x = net.layerNorm("embeddings.LayerNorm", x, layer.epsilon());
        for (int index = 0; index < layers; index++) {
            x = layer.apply(net, index, x, feed);
        }
        return x;
    }

    @Override
    public String prefix() {
        return prefix;
    }

    @Override
    public int vocabulary() {
        return vocabulary;
    }

    @Override
    public int maxTokens() {
        return positions - (positionlessId.orElse(-1) + 1);
    }

    @Override
    public OptionalInt positionlessId() {
        return positionlessId;
    }
}
