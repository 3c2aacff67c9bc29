package dev.tensorgauge.engine.checkpoint;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tensorgauge.internal.Json;
import dev.tensorgauge.internal.TextFiles;
import dev.tensorgauge.profile.LoadProfile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * How an encoder's hidden states become an embedding, as its sentence-transformers files say.
 *
 * @param maxTokens where texts are cut, if the files say
 * @param files the files that this was read from, by their names in the checkpoint
 */
public record SentenceSetup(
        List<Mode> modes, boolean normalize, OptionalInt maxTokens, boolean lowerCase, List<String> files) {
    /** The modes of pooling, in the order in which the older schema concatenates them. */
    public enum Mode {
        CLS("cls_token"),
        MAX("max_tokens"),
        MEAN("mean_tokens"),
        MEAN_SQRT_LEN_TOKENS("mean_sqrt_len_tokens"),
        WEIGHTEDMEAN("weightedmean_tokens"),
        LASTTOKEN("lasttoken");

        private final String flag;

        Mode(String flag) {
            this.flag = "pooling_mode_" + flag;
        }

        private static Optional<Mode> named(String name) {
            return Stream.of(values())
                    .filter(mode -> mode.name().equalsIgnoreCase(name))
                    .findFirst();
        }
    }

    public static final String MODULES = "modules.json";
    public static final SentenceSetup PLAIN_MEAN =
            new SentenceSetup(List.of(Mode.MEAN), false, OptionalInt.empty(), false, List.of());
    private static final String LIMITS = "sentence_bert_config.json";

    public static SentenceSetup read(Source source, LoadProfile profile) {
        if (source instanceof Source.Carried(Preset preset)) {
            return new SentenceSetup(
                    List.of(Mode.named(preset.pooling()).orElseThrow()), true, OptionalInt.empty(), false, List.of());
        }
        Path listing = source.file(MODULES, profile).orElse(null);
        if (listing == null) {
            return PLAIN_MEAN;
        }
        List<String> files = new ArrayList<>(List.of(MODULES));
        List<Mode> modes = PLAIN_MEAN.modes;
        boolean normalize = false;
        for (JsonNode entry : Json.parseSequence(TextFiles.read(listing), listing.toString())) {
            Config module = new Config(entry, listing.toString());
            // The classes have moved between packages, so only their last name counts.
            switch (module.text("type", "").replaceFirst(".*\\.", "")) {
                case "Transformer" ->
                    module.refuseIf(!module.text("path", "").isEmpty(), "path", "its transformer in the top folder");
                case "Normalize" -> normalize = true;
                case "Pooling" -> {
                    String name = module.text("path", "") + "/config.json";
                    modes = modes(Config.read(source.file(name, profile)
                            .orElseThrow(() -> new IllegalArgumentException(
                                    listing + " lists " + name + ", which is missing; download it too"))));
                    files.add(name);
                }
                default -> module.refuseIf(true, "type", "only Transformer, Pooling and Normalize modules");
            }
        }
        Function<String, Optional<Config>> optional =
                name -> source.file(name, profile).map(file -> {
                    files.add(name);
                    return Config.read(file);
                });
        optional.apply("config_sentence_transformers.json")
                .ifPresent(model -> model.refuseIf(model.has("truncate_dim"), "truncate_dim", "whole embeddings"));
        Optional<Config> limits = optional.apply(LIMITS);
        // Newer versions keep the limit with the tokenizer, where an enormous number stands for none.
        Optional<Double> maxTokens = limits.filter(config -> config.has("max_seq_length"))
                .map(config -> (double) config.size("max_seq_length"))
                .or(() -> optional.apply("tokenizer_config.json")
                        .map(config -> config.positive("model_max_length", Integer.MAX_VALUE)));
        return new SentenceSetup(
                modes,
                normalize,
                maxTokens.stream().mapToInt(Double::intValue).findFirst(),
                limits.filter(config -> config.flag("do_lower_case", false)).isPresent(),
                List.copyOf(files));
    }

    /** The files that {@link #read} would turn into this setup again, for one that came from none. */
    public Map<String, String> asFiles() {
        List<Map<String, String>> modules = new ArrayList<>(List.of(
                Map.of("type", "sentence_transformers.models.Transformer", "path", ""),
                Map.of("type", "sentence_transformers.models.Pooling", "path", "1_Pooling")));
        if (normalize) {
            modules.add(Map.of("type", "sentence_transformers.models.Normalize", "path", "2_Normalize"));
        }
        List<String> names =
                modes.stream().map(mode -> mode.name().toLowerCase(Locale.ROOT)).toList();
        return Map.of(
                MODULES, Json.pretty(modules), "1_Pooling/config.json", Json.pretty(Map.of("pooling_mode", names)));
    }

    private static List<Mode> modes(Config pooling) {
        if (pooling.has("pooling_mode")) {
            return pooling.texts("pooling_mode").stream()
                    .map(name -> Mode.named(name)
                            .orElseThrow(() -> pooling.refusal(
                                    "pooling_mode",
                                    "that is not supported; use one of "
                                            + List.of(Mode.values()).toString().toLowerCase(Locale.ROOT))))
                    .toList();
        }
        List<Mode> flagged = Stream.of(Mode.values())
                .filter(mode -> pooling.flag(mode.flag, false))
                .toList();
        return flagged.isEmpty() ? PLAIN_MEAN.modes : flagged;
    }
}
