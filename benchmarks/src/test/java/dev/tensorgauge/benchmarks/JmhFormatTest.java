package dev.tensorgauge.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tensorgauge.model.Model;
import dev.tensorgauge.report.Report;
import java.nio.file.Path;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.results.format.ResultFormatType;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** Here, because JMH's licence keeps it out of the published modules. */
class JmhFormatTest {
    @Test
    void ourJsonHasTheFormOfJmhsOwn(@TempDir Path folder) throws Exception {
        Path file = folder.resolve("real.json");
        System.setProperty("jmh.ignoreLock", "true");
        new Runner(new OptionsBuilder()
                        .include("JmhAgreement.mix600")
                        .mode(Mode.SampleTime)
                        .timeUnit(TimeUnit.MILLISECONDS)
                        .forks(0)
                        .warmupIterations(0)
                        .measurementIterations(1)
                        .measurementTime(TimeValue.milliseconds(200))
                        .verbosity(VerboseMode.SILENT)
                        .resultFormat(ResultFormatType.JSON)
                        .result(file.toString())
                        .build())
                .run();
        AtomicLong now = new AtomicLong();
        Report report = dev.tensorgauge.Benchmark.of(Model.of("m.v2", _ -> 0, _ -> now.addAndGet(2_000_000)))
                .clock(now::get)
                .warmup(0)
                .iterations(50)
                .run();
        JsonNode theirs = new ObjectMapper().readTree(file.toFile()).get(0);
        JsonNode ours = new ObjectMapper().readTree(report.format("jmh")).get(0);

        assertThat(paths(theirs.get("primaryMetric"), "")).isEqualTo(paths(ours.get("primaryMetric"), ""));
        ours.properties().stream()
                .filter(field -> !field.getKey().equals("params"))
                .forEach(field -> assertThat(field.getValue().getNodeType())
                        .as(field.getKey())
                        .isEqualTo(theirs.path(field.getKey()).getNodeType()));
        assertThat(ours.get("mode")).isEqualTo(theirs.get("mode"));
        assertThat(ours.at("/primaryMetric/scoreUnit")).isEqualTo(theirs.at("/primaryMetric/scoreUnit"));
        assertThat(ours.at("/primaryMetric/score").asDouble()).isEqualTo(2);
    }

    private static Set<String> paths(JsonNode node, String path) {
        Set<String> paths = new TreeSet<>(Set.of(path));
        node.properties().forEach(field -> paths.addAll(paths(field.getValue(), path + "/" + field.getKey())));
        if (node.isArray() && !node.isEmpty()) {
            paths.addAll(paths(node.get(0), path + "[]"));
        }
        return paths;
    }
}
