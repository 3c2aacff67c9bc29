package dev.tensorgauge.micrometer;

import static dev.tensorgauge.micrometer.Reading.counter;
import static dev.tensorgauge.micrometer.Reading.gauge;

import dev.tensorgauge.internal.Units;
import dev.tensorgauge.profile.LatencySnapshot;
import io.micrometer.core.instrument.Tags;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The meters of one profiler's sections. Recent percentiles are taken from the differences of its snapshots, which
 * leaves the profiler's own interval to its user. Not thread-safe.
 */
final class SectionReadings {
    private static final double[] PERCENTILES = {50, 95, 99};
    /** In nanoseconds: 1, 2.5 and 5 times each power of ten, from a microsecond to 50 seconds. */
    private static final long[] BOUNDS = LongStream.iterate(
                    1000, power -> power <= 10_000_000_000L, power -> power * 10)
            .flatMap(power -> LongStream.of(power, power * 5 / 2, power * 5))
            .toArray();

    private final Tags owner;
    private final Map<String, Recent> recent = new HashMap<>();

    private record Slice(long at, SortedMap<Long, Long> counts) {}

    private static final class Recent {
        final Deque<Slice> slices = new ArrayDeque<>();
        SortedMap<Long, Long> before = new TreeMap<>();

        SortedMap<Long, Long> update(SortedMap<Long, Long> all, long now, Duration window) {
            boolean wasReset =
                    before.entrySet().stream().anyMatch(old -> all.getOrDefault(old.getKey(), 0L) < old.getValue());
            SortedMap<Long, Long> added = new TreeMap<>(all);
            if (!wasReset) {
                before.forEach((nanos, count) -> added.merge(nanos, -count, Long::sum));
                added.values().removeIf(count -> count == 0);
            }
            before = all;
            slices.removeIf(slice -> now - slice.at() >= window.toNanos());
            slices.add(new Slice(now, added));
            SortedMap<Long, Long> sum = new TreeMap<>();
            slices.forEach(slice -> slice.counts().forEach((nanos, count) -> sum.merge(nanos, count, Long::sum)));
            return sum;
        }
    }

    SectionReadings(Tags owner) {
        this.owner = owner;
    }

    Stream<Reading> of(LatencySnapshot snapshot, long now, Duration window) {
        recent.keySet().retainAll(snapshot.sections().keySet());
        List<Stream<Reading>> readings = new ArrayList<>();
        snapshot.sections().forEach((label, stats) -> {
            Tags tags = owner.and("section", label);
            SortedMap<Long, Long> all = stats.histogram();
            SortedMap<Long, Long> lately =
                    recent.computeIfAbsent(label, unseen -> new Recent()).update(all, now, window);
            readings.add(counter("section.calls", tags, null, stats.count()));
            readings.add(
                    counter("section.failures", tags, null, snapshot.failures().getOrDefault(label, 0L)));
            readings.add(counter("section.time", tags, "seconds", seconds(stats.total())));
            readings.add(gauge("section.longest", tags, "seconds", seconds(stats.max())));
            for (double percentile : PERCENTILES) {
                Tags ranked = tags.and("percentile", Units.plain(percentile));
                readings.add(gauge("section.latency", ranked, "seconds", seconds(stats.percentile(percentile))));
                readings.add(gauge("section.latency.recent", ranked, "seconds", percentile(lately, percentile)));
            }
            for (long bound : BOUNDS) {
                readings.add(counter(
                        "section.calls.within",
                        tags.and("le", Units.plain(bound / 1e9)),
                        null,
                        count(all.headMap(bound + 1))));
            }
            readings.add(counter("section.calls.within", tags.and("le", "+Inf"), null, stats.count()));
        });
        return readings.stream().flatMap(each -> each);
    }

    private static long count(SortedMap<Long, Long> histogram) {
        return histogram.values().stream().mapToLong(Long::longValue).sum();
    }

    /** By nearest rank, in seconds; null if there were no calls. */
    private static @Nullable Double percentile(SortedMap<Long, Long> histogram, double percentile) {
        double rank = percentile * count(histogram) / 100;
        long seen = 0;
        for (Map.Entry<Long, Long> bucket : histogram.entrySet()) {
            seen += bucket.getValue();
            if (seen >= rank) {
                return bucket.getKey() / 1e9;
            }
        }
        return null;
    }

    private static double seconds(Duration duration) {
        return duration.toSeconds() + duration.toNanosPart() / 1e9;
    }
}
