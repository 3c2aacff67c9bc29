package dev.tensorgauge.run;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tensorgauge.internal.Json;
import dev.tensorgauge.internal.Require;
import dev.tensorgauge.internal.TextFiles;
import dev.tensorgauge.model.Precision;
import dev.tensorgauge.model.Shape;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a suite measures. fp32 is always added as the baseline.
 *
 * @param warmup the fewest warm-up calls; warm-up goes on until the JVM is steady
 * @param budget limits that the profile itself sets
 * @param largeTextSet whether accuracy is taken on the larger of the built-in sets
 */
public record SuiteProfile(
        String name,
        int iterations,
        int warmup,
        List<Shape> shapes,
        List<Precision> precisions,
        @Nullable Budget budget,
        boolean largeTextSet) {
    public static final SuiteProfile QUICK = builtIn("quick", 50, 5, "1x128", "int8");
    public static final SuiteProfile STANDARD = builtIn("standard", 100, 10, "1x128 1x512 4x256", "int8 int4 fp16");
    public static final SuiteProfile COMPREHENSIVE =
            builtIn("comprehensive", 500, 50, "1x64 1x128 1x256 1x512 1x1024 4x256 8x128", "int8 int4 fp16 mixed");
    public static final SuiteProfile EDGE_DEVICE =
            builtIn("edge-device", 100, 10, "1x128 1x256", "int4").withBudget(Budget.parse("rss<512MB"));
    public static final SuiteProfile ACCURACY_FOCUS =
            builtIn("accuracy-focus", 200, 20, "1x512", "fp16 int8").withLargeTextSet();

    private static final List<String> KEYS =
            List.of("name", "iterations", "warmup", "shapes", "precisions", "budget", "large_text_set");

    public SuiteProfile {
        Require.named(name, "the profile's name");
        Require.atLeast(1, iterations, "iterations");
        Require.atLeast(0, warmup, "warmup");
        shapes = Require.axis(shapes, "shape");
        precisions = Require.axis(precisions, "precision");
    }

    public static SuiteProfile of(
            String name, int iterations, int warmup, List<Shape> shapes, List<Precision> precisions) {
        return new SuiteProfile(name, iterations, warmup, shapes, precisions, null, false);
    }

    private static SuiteProfile builtIn(String name, int iterations, int warmup, String shapes, String precisions) {
        return of(
                name,
                iterations,
                warmup,
                Stream.of(shapes.split(" ")).map(Shape::parse).toList(),
                Stream.of(precisions.split(" ")).map(Precision::of).toList());
    }

    /** A built-in profile, in any letter case. */
    public static SuiteProfile named(String name) {
        List<SuiteProfile> all = List.of(QUICK, STANDARD, COMPREHENSIVE, EDGE_DEVICE, ACCURACY_FOCUS);
        return all.stream()
                .filter(profile -> profile.name.equalsIgnoreCase(name.strip().replace('_', '-')))
                .findFirst()
                .orElseThrow(
                        () -> new IllegalArgumentException("unknown profile '" + name + "'; use a JSON file or one of "
                                + all.stream().map(SuiteProfile::name).collect(Collectors.joining(", "))));
    }

    /** Reads a JSON file. What it leaves out is as in {@link #STANDARD}. */
    public static SuiteProfile load(Path file) {
        return parse(TextFiles.read(file), file.toString());
    }

    public static SuiteProfile fromJson(String json) {
        return parse(json, "the profile");
    }

    private static SuiteProfile parse(String json, String source) {
        JsonNode tree = Json.parse(json, source);
        if (!tree.isObject()) {
            throw new IllegalArgumentException(source + " is not a JSON object; write one with the keys " + KEYS);
        }
        Map<String, JsonNode> values = new HashMap<>();
        for (Map.Entry<String, JsonNode> entry : Json.fields(tree)) {
            String key = entry.getKey().strip().toLowerCase(Locale.ROOT);
            if (!KEYS.contains(key)) {
                throw new IllegalArgumentException(
                        source + " has the unknown key '" + entry.getKey() + "'; use " + KEYS);
            }
            if (!entry.getValue().isNull()) {
                values.put(key, entry.getValue());
            }
        }
        try {
            JsonNode name = values.get("name");
            JsonNode budget = values.get("budget");
            JsonNode large = values.get("large_text_set");
            return new SuiteProfile(
                    name == null ? "custom" : name.asText(),
                    count(values, "iterations", STANDARD.iterations),
                    count(values, "warmup", STANDARD.warmup),
                    list(values.get("shapes"), Shape::parse, STANDARD.shapes),
                    list(values.get("precisions"), Precision::of, STANDARD.precisions),
                    budget == null ? null : Budget.parse(budget.asText()),
                    large != null && large.asBoolean());
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(source + ": " + e.getMessage(), e);
        }
    }

    private static int count(Map<String, JsonNode> values, String key, int otherwise) {
        JsonNode value = values.get(key);
        if (value != null && !value.asText().strip().matches("-?\\d{1,9}(\\.0+)?")) {
            throw new IllegalArgumentException(key + " is " + value + "; use a whole number");
        }
        return value == null ? otherwise : (int) Double.parseDouble(value.asText());
    }

    private static <T> List<T> list(@Nullable JsonNode node, Function<String, T> parser, List<T> otherwise) {
        if (node == null) {
            return otherwise;
        }
        Stream<String> items = node.isArray()
                ? Json.items(node).map(item -> item.isValueNode() ? item.asText() : item.toString())
                : Stream.of(node.asText().split(","));
        return items.map(parser).toList();
    }

    public SuiteProfile withBudget(Budget budget) {
        return new SuiteProfile(name, iterations, warmup, shapes, precisions, budget, largeTextSet);
    }

    public SuiteProfile withLargeTextSet() {
        return new SuiteProfile(name, iterations, warmup, shapes, precisions, budget, true);
    }
}
