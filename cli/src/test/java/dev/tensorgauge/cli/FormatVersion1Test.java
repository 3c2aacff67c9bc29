package dev.tensorgauge.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tensorgauge.engine.Pretrained;
import dev.tensorgauge.engine.Session;
import dev.tensorgauge.engine.kit.Tiny;
import dev.tensorgauge.monitor.ResourceSnapshot;
import dev.tensorgauge.monitor.TrainingSnapshot;
import dev.tensorgauge.profile.AccuracySnapshot;
import dev.tensorgauge.profile.LatencySnapshot;
import dev.tensorgauge.profile.MemorySummary;
import dev.tensorgauge.report.ComparisonReport;
import dev.tensorgauge.report.Report;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Files that 0.1.0 wrote. Never write them again: every later build must open them as they are. */
class FormatVersion1Test {
    private static final Path FIXTURES = Tiny.root().resolve("cli/src/test/resources/format-1");
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final Map<String, UnaryOperator<String>> READ_AND_WRITTEN = Map.of(
            "report.json", json -> Report.fromJson(json).toJson(),
            "comparison.json", json -> ComparisonReport.fromJson(json).toJson(),
            "latency.json", json -> LatencySnapshot.fromJson(json).toJson(),
            "memory.json", json -> MemorySummary.fromJson(json).toJson(),
            "accuracy.json", json -> AccuracySnapshot.fromJson(json).toJson(),
            "training.json", json -> TrainingSnapshot.fromJson(json).toJson(),
            "resources.json", json -> ResourceSnapshot.fromJson(json).toJson());

    static Set<String> files() {
        return READ_AND_WRITTEN.keySet();
    }

    @ParameterizedTest
    @MethodSource("files")
    void opensWholeAndANewerVersionIsRefusedByName(String file) throws IOException {
        String stored = Files.readString(FIXTURES.resolve(file));
        assertKept(
                JSON.readTree(stored), JSON.readTree(READ_AND_WRITTEN.get(file).apply(stored)), file);
        String newer =
                ((ObjectNode) JSON.readTree(stored)).put("format_version", 99).toString();
        assertThatIllegalArgumentException()
                .isThrownBy(() -> READ_AND_WRITTEN.get(file).apply(newer))
                .withMessageContaining("format version 99");
    }

    /** A later release may add fields, and lose none. */
    private static void assertKept(JsonNode stored, JsonNode now, String path) {
        stored.properties()
                .forEach(field -> assertKept(field.getValue(), now.path(field.getKey()), path + "/" + field.getKey()));
        if (stored.isArray()) {
            assertThat(now.size()).as(path).isEqualTo(stored.size());
            IntStream.range(0, stored.size()).forEach(i -> assertKept(stored.get(i), now.get(i), path + "/" + i));
        } else if (stored.isValueNode() && !path.endsWith("/format_version")) {
            assertThat(now).as(path).isEqualTo(stored);
        }
    }

    /** Between them, these have every encoding. Their outputs were stored with them. */
    @ParameterizedTest
    @ValueSource(strings = {"int8-fp16-mixed", "int4", "int4-rotated"})
    void aQuantizedCheckpointGivesTheOutputsThatItGave(String precision) {
        Path folder = FIXTURES.resolve(precision);
        try (Session session = Pretrained.of(folder).open()) {
            double[] expected = Tiny.read(folder.resolve("output.json"), "/output", double[].class);
            assertThat(Tiny.relativeError(session.infer(new int[] {5, 9, 77})[0], expected))
                    .isLessThan(2e-5);
        }
    }
}
