package dev.tensorgauge.internal;

import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.SerializationFeature;
import java.io.IOException;
import java.util.List;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.UncheckedIOException;
/** The one JSON dialect of stored files: snake_case records, explicit nulls, and a format version. */
public final class Json {
    private static final ObjectMapper MAPPER = JsonMapper.builder()
            .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
            .disable(MapperFeature.AUTO_DETECT_IS_GETTERS)
            .enable(SerializationFeature.WRITE_ENUMS_USING_TO_STRING)
            .enable(DeserializationFeature.READ_ENUMS_USING_TO_STRING)
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
            .build();

    private Json() {}

    /** Writes on one line. */
    public static String write(Object value) {
        return write(MAPPER.writer(), value);
    }

    public static String pretty(Object value) {
        return write(MAPPER.writerWithDefaultPrettyPrinter(), value);
    }

    private static String write(ObjectWriter writer, Object value) {
        try {
            return writer.writeValueAsString(value);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Parses text; {@code what} names it in errors. */
    public static JsonNode parse(String json, String what) {
        try {
            JsonNode tree = MAPPER.readTree(json.startsWith("\uFEFF") ? json.substring(1) : json);
            if (tree.isMissingNode()) {
                throw new IllegalArgumentException(what + " is empty; expected JSON");
            }
            return tree;
        } catch (JsonProcessingException e) {
            throw invalid(what, e);
        }
    }

    /** Parses values that follow one another, as in JSON Lines. A top-level array gives its items. */
    public static List<JsonNode> parseSequence(String json, String what) {
        try (var values = MAPPER.readerFor(JsonNode.class)
                .without(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
                .<JsonNode>readValues(json)) {
            return values.readAll();
        } catch (JsonProcessingException e) {
            throw invalid(what, e);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static IllegalArgumentException invalid(String what, JsonProcessingException e) {
        String line = e.getLocation() == null ? "" : " at line " + e.getLocation().getLineNr();
        return new IllegalArgumentException(what + " is not valid JSON" + line + " (" + brief(e) + "); check that it is whole", e);
    }

    public static <T> T read(String json, Class<T> type, String what) {
        return convert(parse(json, what), type, what);
    }

    /** Reads a stored file, refusing a format version that this release does not know. */
    public static <T> T readVersioned(String json, int newest, Class<T> type, String what) {
        JsonNode tree = parse(json, what);
        JsonNode version = tree.path("format_version");
        if (!version.isInt() || version.intValue() < 1) {
            throw new IllegalArgumentException(what + " has no format_version; give a file that Tensorgauge wrote");
        }
        if (version.intValue() > newest) {
            throw new IllegalArgumentException(what + " has format version " + version
                    + ", and this release reads up to " + newest + "; upgrade Tensorgauge");
        }
        return convert(tree, type, what);
    }

    /** Writes a record with a leading {@code format_version}, for {@link #readVersioned}. */
    public static String writeVersioned(int version, Object value) {
        ObjectNode tree = MAPPER.createObjectNode().put("format_version", version);
        tree.setAll(MAPPER.<ObjectNode>valueToTree(value));
        return pretty(tree);
    }

    private static <T> T convert(JsonNode tree, Class<T> type, String what) {
        try {
            return MAPPER.treeToValue(tree, type);
        } catch (JsonProcessingException e) {
            String cause = e.getCause() instanceof NullPointerException ? "a required field is missing" : brief(e);
            throw new IllegalArgumentException(what + " does not have the expected form (" + cause + ")", e);
        }
    }

    private static String brief(JsonProcessingException e) {
        String message = e.getCause() instanceof IllegalArgumentException cause ? cause.getMessage() : e.getOriginalMessage();
        return String.valueOf(message).replaceAll("(?s)( \\(start marker|\\R).*", "");
    }
}
