package dev.tensorgauge.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Seeded damage to the JSON inside each kind of file. tools/fuzz.sh looks further, with Jazzer. */
class DamagedFilesTest {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final int ROUNDS = Integer.getInteger("rounds", 250);
    private static final List<String> ODD_VALUES = List.of(
            "null",
            "0",
            "-1",
            "1",
            "3",
            "0.5",
            "2147483647",
            "9223372036854775807",
            "1e308",
            "\"NaN\"",
            "\"Infinity\"",
            "\"\"",
            "\"x\"",
            "\"../x\"",
            "true",
            "[]",
            "{}",
            "[null]",
            "[[]]");

    @ParameterizedTest
    @EnumSource(Readers.class)
    void eachIsReadOrRefused(Readers reader, @TempDir Path folder) throws IOException {
        reader.prepare(folder);
        byte[] sample = Files.readAllBytes(reader.sample());
        assertThat(reader.read(sample, folder)).isTrue();
        boolean binary = reader.sample().toString().endsWith(".safetensors");
        int from = binary ? Long.BYTES : 0;
        int to = binary
                ? from
                        + (int) ByteBuffer.wrap(sample)
                                .order(ByteOrder.LITTLE_ENDIAN)
                                .getLong()
                : sample.length;
        int refused = 0;
        Map<String, String> crashes = new TreeMap<>();
        for (int seed = 0; seed < ROUNDS; seed++) {
            JsonNode json = JSON.readTree(sample, from, to - from);
            String change = damage(json, new SplittableRandom(seed));
            byte[] text = JSON.writeValueAsBytes(json);
            ByteBuffer input =
                    ByteBuffer.allocate(from + text.length + sample.length - to).order(ByteOrder.LITTLE_ENDIAN);
            (binary ? input.putLong(text.length) : input).put(text).put(sample, to, sample.length - to);
            try {
                refused += reader.read(input.array(), folder) ? 0 : 1;
            } catch (RuntimeException e) {
                crashes.put(
                        e.getClass().getSimpleName()
                                + Stream.of(e.getStackTrace())
                                        .filter(frame -> frame.getClassName().contains("tensorgauge"))
                                        .limit(2)
                                        .toList(),
                        change);
            }
        }
        assertThat(crashes).isEmpty();
        assertThat(refused).isBetween(1, ROUNDS - 1);
    }

    /** Replaces or removes one value; of a long list, only the first few are candidates. */
    private static String damage(JsonNode json, RandomGenerator random) throws IOException {
        List<String> pointers = new ArrayList<>();
        collect(json, "", pointers);
        var pointer = com.fasterxml.jackson.core.JsonPointer.compile(pointers.get(random.nextInt(pointers.size())));
        JsonNode value = JSON.readTree(ODD_VALUES.get(random.nextInt(ODD_VALUES.size())));
        if (json.at(pointer.head()) instanceof ArrayNode array) {
            array.set(pointer.last().getMatchingIndex(), value);
        } else if (random.nextInt(8) == 0) {
            ((ObjectNode) json.at(pointer.head())).remove(pointer.last().getMatchingProperty());
            return pointer + " removed";
        } else {
            ((ObjectNode) json.at(pointer.head())).set(pointer.last().getMatchingProperty(), value);
        }
        return pointer + " = " + value;
    }

    private static void collect(JsonNode node, String pointer, List<String> into) {
        if (!pointer.isEmpty()) {
            into.add(pointer);
        }
        node.properties().forEach(field -> collect(field.getValue(), pointer + "/" + field.getKey(), into));
        for (int i = 0; node.isArray() && i < Math.min(2, node.size()); i++) {
            collect(node.get(i), pointer + "/" + i, into);
        }
    }
}
