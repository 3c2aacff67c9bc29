package dev.tensorgauge.tokenizers;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tensorgauge.internal.Json;
import dev.tensorgauge.internal.TextFiles;
import dev.tensorgauge.text.Config;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * A {@code tokenizer.json} as transformers would use it, with the settings of the files beside it. The native library aborts
 * the JVM on what it can't do, so all such things are mended or refused here. The vocabulary is large, and is only streamed.
 */
final class TokenizerJson {
    private static final ObjectMapper JSON = new ObjectMapper();

    private final Path file;
    private final String text;
    private final ObjectNode outline = JSON.createObjectNode();
    private final ObjectNode model = JSON.createObjectNode();

    TokenizerJson(Path file, int maxTokens) throws IOException {
        this.file = file;
        text = file.toString().endsWith(".txt") ? WordPiece.json(file) : TextFiles.read(file);
        readOutline();
        if (maxTokens <= marks("single")) {
            throw new IllegalArgumentException(
                    "sequence length " + maxTokens + " leaves no room for a text beside the tokenizer's "
                            + marks("single") + " special tokens; use " + (marks("single") + 1) + " or more");
        }
        Optional<Config> settings = beside("tokenizer_config.json");
        settings.ifPresent(this::obey);
        addTokens(settings);
        String saved = outline.at("/truncation/direction").asText("Right");
        boolean keepsTheEnd = settings.map(config -> config.text("truncation_side", saved))
                .orElse(saved)
                .equalsIgnoreCase("left");
        outline.putNull("padding")
                .putObject("truncation")
                .put("direction", keepsTheEnd ? "Left" : "Right")
                .put("max_length", maxTokens)
                .put("strategy", "LongestFirst")
                .put("stride", 0);
    }

    private void readOutline() throws IOException {
        try (JsonParser parser = JSON.createParser(text)) {
            parser.nextToken();
            for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
                if (parser.nextToken() != JsonToken.START_OBJECT || !name.equals("model")) {
                    outline.set(name, JSON.readTree(parser));
                    continue;
                }
                for (String field = parser.nextFieldName(); field != null; field = parser.nextFieldName()) {
                    model.put(field, parser.nextToken().isScalarValue() ? parser.getValueAsString() : null);
                    parser.skipChildren();
                }
            }
        }
    }

    private Optional<Config> beside(String name) {
        return Optional.of(file.resolveSibling(name))
                .filter(Files::isRegularFile)
                .map(Config::read);
    }

    /** transformers builds the tokenizers of these classes anew from their settings. For any other, the file has the last word. */
    private void obey(Config settings) {
        settings.refuseFlag("split_special_tokens");
        String family = settings.scalar("tokenizer_class")
                .or(() -> beside("config.json")
                        .flatMap(config -> config.scalar("tokenizer_class").or(() -> config.scalar("model_type"))))
                .orElse("")
                .replaceAll("Tokenizer(Fast)?|-", "")
                .toLowerCase(Locale.ROOT);
        if (family.matches("bert|distilbert|mpnet|electra") && model.has("max_input_chars_per_word")) {
            outline.set("normalizer", Json.tree(WordPiece.normalizer(settings)));
        } else if (family.matches("roberta|gpt2|qwen2")) {
            ofType("pre_tokenizer", "ByteLevel")
                    .forEach(part -> part.put("add_prefix_space", settings.flag("add_prefix_space", false)));
        } else if (family.equals("xlmroberta") && !settings.flag("add_prefix_space", true)) {
            ofType("pre_tokenizer", "Metaspace")
                    .forEach(part -> part.put("prepend_scheme", "never").remove("add_prefix_space"));
        }
    }

    /** Tokens that were added after training may be listed only beside the file. */
    private void addTokens(Optional<Config> settings) {
        Map<Integer, ObjectNode> listed = new TreeMap<>();
        Function<String, ObjectNode> token = content -> JSON.createObjectNode().put("content", content);
        Optional<Config> decoder = settings.flatMap(config -> config.section("added_tokens_decoder"));
        decoder.ifPresent(all -> all.keys()
                .forEach(id -> all.section(id).ifPresent(own -> {
                    ObjectNode added = token.apply(own.text("content", ""));
                    Stream.of("single_word", "lstrip", "rstrip", "normalized", "special")
                            .forEach(flag -> added.put(flag, own.flag(flag, false)));
                    listed.put(Integer.valueOf(id), added);
                })));
        beside("added_tokens.json")
                .filter(any -> decoder.isEmpty())
                .ifPresent(all -> all.keys()
                        .forEach(content -> listed.put(
                                all.index(content, 0),
                                token.apply(content)
                                        .put("single_word", false)
                                        .put("lstrip", false)
                                        .put("rstrip", false)
                                        .put("normalized", true)
                                        .put("special", false))));
        List<String> known = outline.path("added_tokens").findValuesAsText("content");
        ArrayNode all = outline.path("added_tokens") instanceof ArrayNode own ? own : outline.putArray("added_tokens");
        listed.forEach((id, added) -> {
            if (!known.contains(added.path("content").asText())) {
                all.add(added.put("id", id));
            }
        });
    }

    private List<ObjectNode> ofType(String part, String type) {
        return outline.path(part).findParents("type").stream()
                .flatMap(own -> Stream.concat(
                        Stream.of(own),
                        Json.items(own).filter(JsonNode::isArray).flatMap(Json::items)))
                .filter(each -> each.path("type").asText().equals(type))
                .map(ObjectNode.class::cast)
                .toList();
    }

    /** How many special tokens it puts around a "single" text, or a "pair". */
    int marks(String form) {
        boolean isPair = form.equals("pair");
        int count = ofType("post_processor", "BertProcessing").size() * (isPair ? 3 : 2)
                + ofType("post_processor", "RobertaProcessing").size() * (isPair ? 4 : 2);
        for (ObjectNode template : ofType("post_processor", "TemplateProcessing")) {
            for (JsonNode mark : template.path(form).findValues("SpecialToken")) {
                JsonNode ids = template.path("special_tokens")
                        .path(mark.path("id").asText())
                        .path("ids");
                if (!ids.isArray()) {
                    throw new IllegalArgumentException(
                            file + " has no id for its special token " + mark.path("id") + "; download it again");
                }
                count += ids.size();
            }
        }
        return count;
    }

    /** A byte-level vocabulary tells a word from the rest of one by the space before it. */
    boolean isByteLevel() {
        return !ofType("pre_tokenizer", "ByteLevel").isEmpty();
    }

    byte[] bytes() throws IOException {
        String unknown = model.path("unk_token").textValue();
        // A byte-level vocabulary has every byte, and never needs it.
        boolean canTellUnknown = isByteLevel()
                || (unknown == null && !(model.path("type").asText().equals("Unigram") && !model.hasNonNull("unk_id")));
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (JsonParser parser = JSON.createParser(text);
                JsonGenerator out = JSON.createGenerator(bytes)) {
            out.writeStartObject();
            for (Map.Entry<String, JsonNode> part : Json.fields(outline)) {
                out.writeObjectField(part.getKey(), part.getValue());
            }
            parser.nextToken();
            for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
                parser.nextToken();
                if (outline.has(name)) {
                    parser.skipChildren();
                    continue;
                }
                out.writeFieldName(name);
                do {
                    canTellUnknown |= parser.currentToken() == JsonToken.FIELD_NAME
                            && parser.currentName().equals(unknown);
                    out.copyCurrentEvent(parser);
                } while (!parser.getParsingContext().getParent().inRoot() && parser.nextToken() != null);
            }
            out.writeEndObject();
        }
        if (!canTellUnknown) {
            throw new IllegalArgumentException(file + " has no token for unknown text in its vocabulary; add "
                    + requireNonNullElse(unknown, "an unk_id") + ", or download it again");
        }
        return bytes.toByteArray();
    }
}
