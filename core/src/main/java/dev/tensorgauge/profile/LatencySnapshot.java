package dev.tensorgauge.profile;

import dev.tensorgauge.internal.Json;
import dev.tensorgauge.internal.TextTable;
import dev.tensorgauge.internal.Units;
import java.math.BigInteger;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a {@link LatencyProfiler} held at one moment, as immutable data. {@link #toString} is a table and the tree.
 *
 * @param tree each place where a section ran, parents before their children
 * @param unmatchedEnds by label, ends that had no start on their thread; they are in no other figure
 * @param abandonedStarts by label, starts that were given up because too many were open on one thread
 * @param failures by label, calls that threw or were counted as failed; their durations are among the others
 */
public record LatencySnapshot(
        Map<String, LatencyStats> sections,
        List<Node> tree,
        Map<String, Long> unmatchedEnds,
        Map<String, Long> abandonedStarts,
        Map<String, Long> failures) {
    private static final Comparator<Node> BY_PATH =
            (a, b) -> Arrays.compare(a.path().toArray(String[]::new), b.path().toArray(String[]::new));

    public LatencySnapshot {
        sections = Collections.unmodifiableMap(new TreeMap<>(sections));
        tree = tree.stream().sorted(BY_PATH).toList();
        unmatchedEnds = Collections.unmodifiableMap(new TreeMap<>(unmatchedEnds));
        abandonedStarts = Collections.unmodifiableMap(new TreeMap<>(abandonedStarts));
        failures = Collections.unmodifiableMap(new TreeMap<>(failures == null ? Map.of() : failures));
    }

    /** One with no failures. */
    public LatencySnapshot(
            Map<String, LatencyStats> sections,
            List<Node> tree,
            Map<String, Long> unmatchedEnds,
            Map<String, Long> abandonedStarts) {
        this(sections, tree, unmatchedEnds, abandonedStarts, Map.of());
    }

    /** A section inside the sections that its path names. Self time is the total less the time in its children. */
    public record Node(List<String> path, long count, BigInteger totalNanos, BigInteger selfNanos) {
        public Node {
            path = List.copyOf(path);
        }

        public Duration total() {
            return LatencyStats.duration(totalNanos);
        }

        public Duration self() {
            return LatencyStats.duration(selfNanos);
        }

        private Node plus(Node other) {
            return new Node(
                    path, count + other.count, totalNanos.add(other.totalNanos), selfNanos.add(other.selfNanos));
        }
    }

    public Optional<LatencyStats> stats(String label) {
        return Optional.ofNullable(sections.get(label));
    }

    public Optional<Node> node(String... path) {
        return tree.stream().filter(node -> node.path().equals(List.of(path))).findFirst();
    }

    /** What one profiler would hold had it recorded both. */
    public LatencySnapshot merge(LatencySnapshot other) {
        Map<List<String>, Node> nodes = Stream.concat(tree.stream(), other.tree.stream())
                .collect(Collectors.toMap(Node::path, node -> node, Node::plus));
        return new LatencySnapshot(
                union(sections, other.sections, LatencyStats::merge),
                List.copyOf(nodes.values()),
                union(unmatchedEnds, other.unmatchedEnds, Long::sum),
                union(abandonedStarts, other.abandonedStarts, Long::sum),
                union(failures, other.failures, Long::sum));
    }

    private static <V> Map<String, V> union(Map<String, V> first, Map<String, V> second, BinaryOperator<V> merger) {
        Map<String, V> both = new HashMap<>(first);
        second.forEach((label, value) -> both.merge(label, value, merger));
        return both;
    }

    public String toJson() {
        return Json.writeVersioned(1, this);
    }

    public static LatencySnapshot fromJson(String json) {
        return Json.readVersioned(json, 1, LatencySnapshot.class, "the latency snapshot");
    }

    @Override
    public String toString() {
        TextTable table = new TextTable("section", "count", "mean", "median", "p95", "p99", "min", "max", "std");
        sections.forEach((label, stats) -> table.add(
                label,
                String.valueOf(stats.count()),
                Units.duration(stats.mean()),
                Units.duration(stats.median()),
                Units.duration(stats.p95()),
                Units.duration(stats.p99()),
                Units.duration(stats.min()),
                Units.duration(stats.max()),
                stats.standardDeviation().map(Units::duration).orElse(null)));
        StringBuilder text = new StringBuilder(sections.isEmpty() ? "no sections\n" : table.toString());
        if (tree.stream().anyMatch(node -> node.path().size() > 1)) {
            TextTable nested = new TextTable("tree", "count", "total", "self");
            Set<List<String>> shown = tree.stream().map(Node::path).collect(Collectors.toSet());
            tree.forEach(node -> nested.add(
                    indented(node.path(), shown),
                    String.valueOf(node.count()),
                    Units.duration(node.total()),
                    Units.duration(node.self())));
            text.append('\n').append(nested);
        }
        failures.forEach(
                (label, count) -> text.append("! " + Units.printable(label) + ": " + count + " calls failed\n"));
        unmatchedEnds.forEach((label, count) -> text.append("! " + Units.printable(label) + ": " + count
                + " ends had no start on their thread, and are not counted\n"));
        abandonedStarts.forEach((label, count) ->
                text.append("! " + Units.printable(label) + ": " + count + " starts were never ended\n"));
        return text.toString();
    }

    /** In full where the parent is still open, and so has no line to stand under. */
    private static String indented(List<String> path, Set<List<String>> shown) {
        boolean parentShown = shown.contains(path.subList(0, path.size() - 1));
        return parentShown ? "  ".repeat(path.size() - 1) + path.get(path.size() - 1) : String.join(" > ", path);
    }
}
