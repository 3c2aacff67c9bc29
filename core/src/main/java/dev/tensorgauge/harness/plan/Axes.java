package dev.tensorgauge.harness.plan;

import dev.tensorgauge.model.Precision;
import dev.tensorgauge.model.Shape;
import dev.tensorgauge.model.Variant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** The values that a run sweeps. An empty axis leaves the choice to each model, and 0 new tokens generates none. */
public record Axes(
        List<String> backends,
        List<Precision> precisions,
        List<Integer> threads,
        Map<String, List<String>> parameters,
        List<Shape> shapes,
        int newTokens,
        List<Traffic> loads) {

    /** One variant at one shape. */
    public static Axes of(Variant variant, Shape shape) {
        Map<String, List<String>> parameters = new TreeMap<>();
        variant.parameters().forEach((name, value) -> parameters.put(name, List.of(value)));
        return new Axes(
                Optional.ofNullable(variant.backend()).stream().toList(),
                Optional.ofNullable(variant.precision()).stream().toList(),
                Optional.ofNullable(variant.threads()).stream().toList(),
                parameters,
                List.of(shape),
                shape.newTokens(),
                List.of());
    }
}
