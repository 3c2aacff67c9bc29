package dev.tensorgauge.monitor;

import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** One step with the time before it, or the sum of several. Not thread-safe. */
final class Lap {
    /** By the index of {@link Parts}; they add up to {@link #nanos}. */
    final long[] parts = new long[Parts.MOST];

    long nanos;
    long steps;
    long samples;
    long lastStep;

    void absorb(Lap later) {
        absorb(later, Parts.MOST);
    }

    /** Only so many parts are in use. */
    void absorb(Lap later, int partCount) {
        for (int part = 0; part < partCount; part++) {
            parts[part] += later.parts[part];
        }
        nanos += later.nanos;
        steps += later.steps;
        samples += later.samples;
        lastStep = later.lastStep;
    }

    static Lap of(List<Lap> laps) {
        Lap all = new Lap();
        laps.forEach(all::absorb);
        return all;
    }

    double nanosPerStep() {
        return (double) nanos / steps;
    }

    /** The part whose time for a step is furthest above what it is in another lap. */
    int mostGrownSince(Lap usual) {
        return IntStream.range(0, Parts.MOST)
                .boxed()
                .max(Comparator.comparingDouble(
                        part -> (double) parts[part] / steps - (double) usual.parts[part] / Math.max(1, usual.steps)))
                .orElseThrow();
    }
}
