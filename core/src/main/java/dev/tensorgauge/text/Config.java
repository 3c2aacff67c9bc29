package dev.tensorgauge.text;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tensorgauge.internal.Json;
import dev.tensorgauge.internal.TextFiles;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A JSON config, whose values are checked as they are read. An absent value and a null one are the same. */
public final class Config {
    private static final int LARGEST_DIMENSION = 1 << 24;

    private final JsonNode json;
    private final String source;

    public Config(JsonNode json, String source) {
        if (!json.isObject()) {
            throw new IllegalArgumentException(source + " is not a JSON object; check that it is the right file");
        }
        this.json = json;
        this.source = source;
    }

    public static Config read(Path file) {
        return new Config(Json.parse(TextFiles.read(file), file.toString()), file.toString());
    }

    public boolean has(String key) {
        JsonNode value = json.path(key);
        return json.hasNonNull(key) && !(value.isContainerNode() && value.isEmpty());
    }

    /** A dimension that must be there. */
    public int size(String key) {
        if (!has(key)) {
            throw new IllegalArgumentException(
                    source + " has no " + key + "; give the config that transformers saved with the model");
        }
        return whole(key, 1);
    }

    public int size(String key, int otherwise) {
        return has(key) ? whole(key, 1) : otherwise;
    }

    public int index(String key, int otherwise) {
        return has(key) ? whole(key, 0) : otherwise;
    }

    private int whole(String key, int least) {
        JsonNode value = json.path(key);
        if (!value.canConvertToExactIntegral()
                || value.doubleValue() < least
                || value.doubleValue() > LARGEST_DIMENSION) {
            throw refusal(key, "expected a whole number from " + least + " to " + LARGEST_DIMENSION);
        }
        return value.intValue();
    }

    public double positive(String key, double otherwise) {
        JsonNode value = json.path(key);
        if (has(key) && !(value.isNumber() && value.doubleValue() > 0 && Double.isFinite(value.doubleValue()))) {
            throw refusal(key, "expected a number above 0");
        }
        return has(key) ? value.doubleValue() : otherwise;
    }

    /** A number that must be there. */
    public double positive(String key) {
        if (!has(key)) {
            throw new IllegalArgumentException(
                    source + " has no " + key + "; give the config that transformers saved with the model");
        }
        return positive(key, 0);
    }

    public boolean flag(String key, boolean otherwise) {
        if (has(key) && !json.path(key).isBoolean()) {
            throw refusal(key, "expected true or false");
        }
        return json.path(key).asBoolean(otherwise);
    }

    public String text(String key, String otherwise) {
        if (has(key) && !json.path(key).isTextual()) {
            throw refusal(key, "expected a string");
        }
        return has(key) ? json.path(key).asText() : otherwise;
    }

    /** A string or a number, as text. */
    public Optional<String> scalar(String key) {
        return Optional.of(json.path(key))
                .filter(value -> value.isValueNode() && !value.isNull())
                .map(JsonNode::asText);
    }

    /** A list of strings, or a lone one. */
    public List<String> texts(String key) {
        JsonNode value = json.path(key);
        return value.isArray()
                ? Json.items(value).map(JsonNode::asText).toList()
                : has(key) ? List.of(text(key, "")) : List.of();
    }

    public Optional<Config> section(String key) {
        return has(key) ? Optional.of(new Config(json.path(key), source + "'s " + key)) : Optional.empty();
    }

    public List<String> keys() {
        return Json.fields(json).stream().map(Map.Entry::getKey).toList();
    }

    /** Refuses a setting that would change the outputs in a way that is not implemented. */
    public void refuseIf(boolean unsupported, String key, String supported) {
        if (unsupported) {
            throw refusal(key, "that is not supported; use a model with " + supported);
        }
    }

    public void refuseFlag(String key) {
        refuseIf(flag(key, false), key, key + " false");
    }

    public IllegalArgumentException refusal(String key, String why) {
        String value = json.path(key).toString();
        return new IllegalArgumentException(source + " has " + key + " "
                + (value.length() > 80 ? value.substring(0, 80) + "..." : value) + "; " + why);
    }

    public String toJsonWith(String key, String value) {
        return Json.pretty(json.<ObjectNode>deepCopy().put(key, value)) + "\n";
    }
}
