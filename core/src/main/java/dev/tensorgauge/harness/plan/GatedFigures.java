package dev.tensorgauge.harness.plan;

import dev.tensorgauge.internal.Require;
import dev.tensorgauge.report.Change;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Which figures of a call a gate compares, and by what thresholds. Immutable; each change refuses a bad value.
 *
 * @param picked empty for the usual ones
 * @param own the thresholds of single figures
 */
public record GatedFigures(double threshold, List<String> picked, Map<String, Double> own) {
    /** Stands for p99, or for p95 where the calls are too few for that. */
    public static final String TAIL = "tail";

    public static final GatedFigures USUAL = new GatedFigures(0.05, List.of(), Map.of());

    private static final List<String> ALL = List.of(
            Change.LATENCY, Change.MEAN, TAIL, Change.ALLOCATION, Change.TIME_TO_FIRST_TOKEN, Change.TIME_PER_TOKEN);

    public GatedFigures withThreshold(double fraction) {
        return new GatedFigures(Require.fraction(fraction, "the threshold"), picked, own);
    }

    public GatedFigures withThreshold(String figure, double fraction) {
        Map<String, Double> more = new LinkedHashMap<>(own);
        more.put(canonical(figure), Require.positive(fraction, "the threshold of " + figure));
        return new GatedFigures(threshold, picked, more);
    }

    public GatedFigures picking(String... figures) {
        return new GatedFigures(
                threshold,
                Require.axis(Stream.of(figures).map(GatedFigures::canonical).toList(), "figure"),
                own);
    }

    private static String canonical(String figure) {
        String name = figure.strip().toLowerCase(Locale.ROOT);
        name = name.equals("median") ? Change.LATENCY : name;
        if (!ALL.contains(name) && !isPercentile(name)) {
            throw new IllegalArgumentException("a gate has no figure '" + figure
                    + "'; use median, mean, tail, a percentile such as p99, allocation, ttft or tpot");
        }
        return name;
    }

    public static boolean isPercentile(String name) {
        return name.matches("p[1-9]\\d?(\\.\\d{1,3})?");
    }

    /** The median first, if it is among them. */
    public List<String> names() {
        return Stream.concat((picked.isEmpty() ? ALL : picked).stream(), own.keySet().stream())
                .distinct()
                .sorted(Comparator.comparing(name -> !name.equals(Change.LATENCY)))
                .toList();
    }

    /** A figure that the user did not name counts only when it is shown to be worse. The median always counts. */
    public boolean isAdvisory(String name) {
        return !name.equals(Change.LATENCY) && !picked.contains(name) && !own.containsKey(name);
    }

    public double thresholdOf(String name) {
        return own.getOrDefault(name, threshold);
    }
}
