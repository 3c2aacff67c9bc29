package dev.tensorgauge.monitor;

import dev.tensorgauge.internal.Jvm;
import dev.tensorgauge.internal.Units;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Finds a leak in one kind of memory: a floor that has kept rising for a while, and still does. Not thread-safe. */
final class LeakWatch {
    private static final long LEAST_GROWTH = 32L << 20;
    private static final long LEAST_NANOS = 10_000_000_000L;
    private static final int LEAST_READINGS = 8;

    private final Vitals.Memory memory;
    private final Vitals vitals;
    private final Buckets<Reading> readings = new Buckets<>(Reading::new, Reading::absorb);
    private @Nullable Long free;
    // Of the heap: the floor from which another full collection is worth its pause, and whether the last found it live.
    private double nextProof;
    private boolean isProven;

    /** The lowest of some readings. */
    private static final class Reading {
        double bytes = Double.POSITIVE_INFINITY;
        long nanos;
        long step;
        long compileMillis;

        void absorb(Reading other) {
            if (other.bytes < bytes) {
                bytes = other.bytes;
                nanos = other.nanos;
                step = other.step;
                compileMillis = other.compileMillis;
            }
        }
    }

    private record Growth(Reading from, Reading to) {
        double bytes() {
            return to.bytes - from.bytes;
        }
    }

    LeakWatch(Vitals.Memory memory, Vitals vitals) {
        this.memory = memory;
        this.vitals = vitals;
    }

    /** Returns whether it ran a full collection. */
    boolean read(long nanos, long step) {
        Vitals.Use use = vitals.use(memory).orElse(null);
        if (use == null) {
            return false;
        }
        Reading reading = new Reading();
        reading.bytes = (double) use.bytes();
        reading.nanos = nanos;
        reading.step = step;
        reading.compileMillis = vitals.compileMillis();
        readings.next().absorb(reading);
        free = use.free();
        Optional<Growth> growth =
                memory == Vitals.Memory.HEAP && use.bytes() >= nextProof ? growth() : Optional.empty();
        growth.ifPresent(this::prove);
        return growth.isPresent();
    }

    /** Minor collections leave garbage in the old generation, which rises like a leak until a full one. */
    private void prove(Growth growth) {
        OptionalLong live = vitals.collect();
        isProven = live.isPresent() && live.getAsLong() > growth.from.bytes + growth.bytes() / 2;
        nextProof = growth.to.bytes + growth.bytes();
    }

    /** Over the whole run, or its last half or quarter, since a leak may begin late. */
    private Optional<Growth> growth() {
        return IntStream.of(1, 2, 4)
                .mapToObj(parts -> Buckets.stretch(readings.all(), parts - 1, parts))
                .flatMap(stretch -> growthOver(stretch).stream())
                .findFirst();
    }

    private Optional<Growth> growthOver(List<Reading> stretch) {
        if (stretch.size() < LEAST_READINGS
                || stretch.get(stretch.size() - 1).nanos - stretch.get(0).nanos < LEAST_NANOS) {
            return Optional.empty();
        }
        List<Reading> floors = IntStream.range(0, 4)
                .mapToObj(quarter -> Collections.min(
                        Buckets.stretch(stretch, quarter, 4), Comparator.comparingDouble(each -> each.bytes)))
                .toList();
        Growth growth = new Growth(floors.get(0), floors.get(3));
        long ofTheJit = memory == Vitals.Memory.NATIVE
                ? Jvm.mostBytesOfTheJit(growth.to.compileMillis - growth.from.compileMillis)
                : 0;
        // A cache that is filling up gains less in each quarter.
        boolean keepsRising = IntStream.range(1, 4)
                .allMatch(i -> floors.get(i).bytes - floors.get(i - 1).bytes > growth.bytes() / (i == 3 ? 4 : 6));
        return Optional.of(growth).filter(any -> keepsRising && growth.bytes() > LEAST_GROWTH + ofTheJit);
    }

    Optional<Finding> finding() {
        return memory == Vitals.Memory.HEAP && !isProven ? Optional.empty() : growth().map(this::describe);
    }

    private Finding describe(Growth growth) {
        double perSecond = growth.bytes() * 1e9 / (growth.to.nanos - growth.from.nanos);
        String remedy =
                switch (memory) {
                    case HEAP -> "Take a heap dump, and look for a collection that keeps something from each step.";
                    case NATIVE, DEVICE -> "Close each step's tensors and buffers; in DJL, each batch and NDManager.";
                };
        return new Finding(
                Finding.Kind.LEAK,
                name(),
                "The " + name() + " memory has grown steadily, from " + Units.bytes(growth.from.bytes) + " at step "
                        + growth.from.step + " to " + Units.bytes(growth.to.bytes) + " at step " + growth.to.step + ", "
                        + Units.bytes(perSecond) + " a second."
                        + (free == null ? "" : " At that rate it reaches its limit in " + time(free / perSecond) + ".")
                        + " " + remedy + " If it is a cache, this finding will go once that is full.",
                null,
                List.of());
    }

    private static String time(double seconds) {
        return seconds < 120
                ? Math.round(seconds) + " s"
                : seconds < 7200 ? Math.round(seconds / 60) + " minutes" : Math.round(seconds / 3600) + " hours";
    }

    String name() {
        return memory.name().toLowerCase(Locale.ROOT);
    }

    /** In megabytes. */
    Curve curve() {
        return new Curve(readings.all().stream()
                .map(each -> new Curve.Point(each.step, each.bytes / 0x1p20, each.bytes / 0x1p20, each.bytes / 0x1p20))
                .toList());
    }
}
