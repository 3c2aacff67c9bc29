package dev.tensorgauge.internal;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;

/**
 * The one JSON dialect of stored files: snake_case records, explicit nulls, and a format version. A host may pin any
 * Jackson from 2.12 on, so nothing newer is called.
 */
public final class Json {
    private static final int MAX_DEPTH = 64;

    // Three characters can make a node of a hundred bytes, and the records that are read from it need room too.
    private static final int HEAP_PER_VALUE = 160;
    private static final int SURELY_FITS = 4096;
    private static final JsonFactory PARSERS = JsonFactory.builder()
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
            .build();

    /** Started only when a record is first read or written. */
    private static final class Binding {
        static final ObjectMapper MAPPER = JsonMapper.builder()
                .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
                .annotationIntrospector(new RecordNames())
                .disable(MapperFeature.AUTO_DETECT_IS_GETTERS)
                .enable(SerializationFeature.WRITE_ENUMS_USING_TO_STRING)
                .enable(DeserializationFeature.READ_ENUMS_USING_TO_STRING)
                .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
                .build();
    }

    private Json() {}

    /** The encoding that Jackson finds for a text that begins with these bytes. */
    static Charset charsetOf(byte[] start) throws IOException {
        // Without its table of names, a parser reads through a Reader, which tells its encoding.
        JsonFactory factory = JsonFactory.builder()
                .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
                .build();
        try (JsonParser parser = factory.createParser(new ByteArrayInputStream(start))) {
            return Charset.forName(
                    parser.getInputSource() instanceof InputStreamReader reader ? reader.getEncoding() : "UTF-8");
        }
    }

    /** Writes on one line. */
    public static String write(Object value) {
        return write(Binding.MAPPER.writer(), value);
    }

    public static String pretty(Object value) {
        return write(Binding.MAPPER.writerWithDefaultPrettyPrinter(), value);
    }

    private static String write(ObjectWriter writer, Object value) {
        try {
            return writer.writeValueAsString(value);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Writes on one line, with no copy in memory, and leaves the stream open. */
    public static void write(Object value, OutputStream out) throws IOException {
        Binding.MAPPER.writer().without(JsonGenerator.Feature.AUTO_CLOSE_TARGET).writeValue(out, value);
    }

    public static JsonNode tree(Object value) {
        return Binding.MAPPER.valueToTree(value);
    }

    public static ArrayNode array() {
        return JsonNodeFactory.instance.arrayNode();
    }

    /** Jackson's own method for this came in 2.19, and Spark and Spring often bring an older one. */
    public static Stream<JsonNode> items(JsonNode array) {
        return StreamSupport.stream(array.spliterator(), false);
    }

    /** And its own for this in 2.15. */
    public static List<Map.Entry<String, JsonNode>> fields(JsonNode object) {
        List<Map.Entry<String, JsonNode>> fields = new ArrayList<>();
        object.fieldNames().forEachRemaining(name -> fields.add(Map.entry(name, object.path(name))));
        return fields;
    }

    /** Parses text; {@code what} names it in errors. */
    public static JsonNode parse(String json, String what) {
        return single(parseAll(json, false, what), what);
    }

    public static JsonNode parseWithoutDuplicates(String json, String what) {
        return single(parseAll(json, true, what), what);
    }

    /** Parses values that follow one another, as in JSON Lines. A lone array gives its items. */
    public static List<JsonNode> parseSequence(String json, String what) {
        List<JsonNode> values = parseAll(json, false, what);
        return values.size() == 1 && values.get(0).isArray()
                ? items(values.get(0)).toList()
                : values;
    }

    private static JsonNode single(List<JsonNode> values, String what) {
        if (values.size() != 1) {
            throw new IllegalArgumentException(
                    what + (values.isEmpty() ? " is empty" : " holds " + values.size() + " values")
                            + "; expected one JSON value");
        }
        return values.get(0);
    }

    private static List<JsonNode> parseAll(String json, boolean strict, String what) {
        // A stream's chunks are many and short, and for those the check would cost as much as the parsing.
        if (json.length() > SURELY_FITS) {
            long separators = json.chars().filter(c -> ",[{\n".indexOf(c) >= 0).count();
            Heap.requireRoom(HEAP_PER_VALUE * separators, 0, "parsing " + what, "use a smaller file");
        }
        try (JsonParser parser = PARSERS.createParser(json.startsWith("\uFEFF") ? json.substring(1) : json)) {
            parser.configure(JsonParser.Feature.STRICT_DUPLICATE_DETECTION, strict);
            List<JsonNode> values = new ArrayList<>();
            while (parser.nextToken() != null) {
                values.add(value(parser, 1, what));
            }
            return values;
        } catch (JsonProcessingException e) {
            // By its name, since Jackson has that class and its limits only from 2.15.
            if (e.getClass().getSimpleName().equals("StreamConstraintsException")) {
                throw pastALimit(what, brief(e).replaceAll(", from `.*`", ""));
            }
            String line =
                    e.getLocation() == null ? "" : " at line " + e.getLocation().getLineNr();
            throw new IllegalArgumentException(
                    what + " is not valid JSON" + line + " (" + brief(e) + "); check that it is whole", e);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static IllegalArgumentException pastALimit(String what, String limit) {
        return new IllegalArgumentException(
                what + " is past a limit on JSON (" + limit + "); check that it is the right file");
    }

    /**
     * Builds the value that the parser stands on. The mapper could, but starting it takes longer than loading a small
     * model.
     */
    private static JsonNode value(JsonParser parser, int depth, String what) throws IOException {
        if (depth > MAX_DEPTH && parser.currentToken().isStructStart()) {
            throw pastALimit(what, "its nesting depth is over " + MAX_DEPTH);
        }
        JsonNodeFactory nodes = JsonNodeFactory.instance;
        return switch (parser.currentToken()) {
            case START_OBJECT -> {
                ObjectNode object = nodes.objectNode();
                for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
                    parser.nextToken();
                    object.set(name, value(parser, depth + 1, what));
                }
                yield object;
            }
            case START_ARRAY -> {
                ArrayNode array = nodes.arrayNode();
                while (parser.nextToken() != JsonToken.END_ARRAY) {
                    array.add(value(parser, depth + 1, what));
                }
                yield array;
            }
            case VALUE_STRING -> nodes.textNode(parser.getText());
            case VALUE_NUMBER_INT ->
                switch (parser.getNumberType()) {
                    case INT -> nodes.numberNode(parser.getIntValue());
                    case LONG -> nodes.numberNode(parser.getLongValue());
                    default -> nodes.numberNode(parser.getBigIntegerValue());
                };
            case VALUE_NUMBER_FLOAT -> nodes.numberNode(parser.getDoubleValue());
            case VALUE_TRUE, VALUE_FALSE -> nodes.booleanNode(parser.getBooleanValue());
            default -> nodes.nullNode();
        };
    }

    public static <T> T read(String json, Class<T> type, String what) {
        return convert(parse(json, what), type, what);
    }

    /** Reads a stored file, refusing a format version that this release does not know. */
    public static <T> T readVersioned(String json, int newest, Class<T> type, String what) {
        return convert(requireKnownVersion(parse(json, what), newest, what), type, what);
    }

    public static JsonNode requireKnownVersion(JsonNode tree, int newest, String what) {
        JsonNode version = tree.path("format_version");
        if (!version.canConvertToExactIntegral() || version.doubleValue() < 1) {
            throw new IllegalArgumentException(what + " has no format_version; give a file that Tensorgauge wrote");
        }
        if (version.doubleValue() > newest) {
            throw new IllegalArgumentException(what + " has format version " + version
                    + ", and this release reads up to " + newest + "; upgrade Tensorgauge");
        }
        return tree;
    }

    /** Writes a record with a leading {@code format_version}, for {@link #readVersioned}. */
    public static String writeVersioned(int version, Object value) {
        ObjectNode tree = Binding.MAPPER.createObjectNode().put("format_version", version);
        tree.setAll(Binding.MAPPER.<ObjectNode>valueToTree(value));
        return pretty(tree);
    }

    public static <T> T convert(JsonNode tree, Class<T> type, String what) {
        return convert(tree, Binding.MAPPER.constructType(type), what);
    }

    /** The type that a class gives to a generic interface which has one parameter. */
    public static JavaType typeArgumentOf(Class<?> implementation, Class<?> generic) {
        return Binding.MAPPER.constructType(implementation).findTypeParameters(generic)[0];
    }

    @SuppressWarnings("TypeParameterUnusedInFormals") // As in Jackson's own methods that take a JavaType.
    public static <T> T convert(JsonNode tree, JavaType type, String what) {
        try {
            return Binding.MAPPER.readValue(Binding.MAPPER.treeAsTokens(tree), type);
        } catch (JsonProcessingException e) {
            String cause = e.getCause() instanceof NullPointerException ? "a required field is missing" : brief(e);
            throw new IllegalArgumentException(what + " does not have the expected form (" + cause + ")", e);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String brief(JsonProcessingException e) {
        String message =
                e.getCause() instanceof IllegalArgumentException cause ? cause.getMessage() : e.getOriginalMessage();
        return String.valueOf(message).replaceAll("(?s)( \\(start marker|\\R).*", "");
    }
}
