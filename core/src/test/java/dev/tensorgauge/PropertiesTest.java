package dev.tensorgauge;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.tensorgauge.profile.LatencyProfiler;
import dev.tensorgauge.profile.LatencySnapshot;
import dev.tensorgauge.run.Texts;
import dev.tensorgauge.stats.Interval;
import dev.tensorgauge.stats.Intervals;
import dev.tensorgauge.stats.Statistics;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.DoubleStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What must hold for any input, tried on seeded random ones. */
class PropertiesTest {
    static LongStream seeds() {
        return LongStream.range(0, 25);
    }

    private static double[] durations(Random random) {
        double scale = Math.pow(10, random.nextInt(10));
        return DoubleStream.generate(() -> Math.floor(scale * Math.exp(2 * random.nextGaussian())))
                .limit(2 + random.nextInt(400))
                .toArray();
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void anySplitOfDurationsMergesToTheWholeInAnyOrder(long seed) {
        Random random = new Random(seed);
        LatencyProfiler whole = new LatencyProfiler();
        List<LatencyProfiler> parts = Stream.generate(LatencyProfiler::new)
                .limit(1 + random.nextInt(5))
                .toList();
        double[] nanos = durations(random);
        for (double each : nanos) {
            Stream.of(whole, parts.get(random.nextInt(parts.size())))
                    .forEach(profiler -> profiler.section("s").record(Duration.ofNanos((long) each)));
        }
        List<LatencySnapshot> stored = new ArrayList<>(parts.stream()
                .map(part -> LatencySnapshot.fromJson(part.snapshot().toJson()))
                .toList());
        Collections.shuffle(stored, random);
        LatencySnapshot merged = stored.stream().reduce(LatencySnapshot::merge).orElseThrow();
        assertThat(merged).isEqualTo(whole.snapshot());

        Arrays.sort(nanos);
        double nearestRank = nanos[(int) Math.ceil(0.9 * nanos.length - 1e-9) - 1];
        assertThat((double) merged.stats("s").orElseThrow().percentile(90).toNanos())
                .isCloseTo(nearestRank, within(nearestRank / 1000));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void statisticsFollowAChangeOfUnitAndStayInsideTheData(long seed) {
        Random random = new Random(seed);
        double[] values = durations(random);
        double[] scaled = DoubleStream.of(values).map(value -> 1024 * value).toArray();
        double[] sorted = Statistics.sorted(values);
        double[] percentiles = random.doubles(20, 0, 100)
                .sorted()
                .map(percentile -> Statistics.percentile(sorted, percentile))
                .toArray();
        assertThat(percentiles).isSorted();
        assertThat(percentiles[0]).isGreaterThanOrEqualTo(sorted[0]);
        assertThat(percentiles[19]).isLessThanOrEqualTo(sorted[sorted.length - 1]);
        Interval mean = Intervals.ofMean(values);
        assertThat(mean.contains(Statistics.mean(values))).isTrue();
        assertThat(Intervals.ofMean(scaled).halfWidth()).isCloseTo(1024 * mean.halfWidth(), withinPercentage(1e-6));
        assertThat(Intervals.ofPercentileRank(values, 50).contains(50)).isTrue();
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void textsSurviveAnyWayOfSavingACsv(long seed, @TempDir Path folder) throws IOException {
        Random random = new Random(seed);
        String letters = "ab ,;\"\t\n\u00e9\u4e2d";
        List<String> texts = Stream.generate(() -> random.ints(random.nextInt(12), 0, letters.length())
                        .mapToObj(i -> letters.substring(i, i + 1))
                        .collect(joining("", "x", "y")))
                .limit(1 + random.nextInt(9))
                .toList();
        StringBuilder csv = new StringBuilder(random.nextBoolean() ? "\uFEFF" : "");
        try (var printer = org.apache.commons.csv.CSVFormat.RFC4180
                .builder()
                .setDelimiter(",;\t".charAt(random.nextInt(3)))
                .setRecordSeparator(random.nextBoolean() ? "\n" : "\r\n")
                .get()
                .print(csv)) {
            printer.printRecord("id", random.nextBoolean() ? "Text" : "TEXT");
            for (String text : texts) {
                printer.printRecord(1, text);
            }
        }
        Path file = Files.writeString(
                folder.resolve("t.csv"), csv, random.nextBoolean() ? UTF_8 : StandardCharsets.UTF_16LE);
        assertThat(Texts.read(file)).isEqualTo(texts);
    }
}
