package dev.tensorgauge.profile;

import dev.tensorgauge.stats.LineFit;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * The low points of a level over any length of time, in fixed memory: when it is full, neighbours merge. Not
 * thread-safe.
 */
final class FloorSeries {
    private static final int CAPACITY = 64;
    private static final int LEAST_POINTS = 8;

    private final double[] seconds = new double[CAPACITY];
    private final double[] floors = new double[CAPACITY];
    private int size;
    private long readingsPerPoint = 1;
    private long readingsInLast = 1;

    void add(double second, long bytes) {
        if (readingsInLast == readingsPerPoint) {
            if (size == CAPACITY) {
                halve();
            }
            floors[size++] = Double.POSITIVE_INFINITY;
            readingsInLast = 0;
        }
        readingsInLast++;
        if (bytes < floors[size - 1]) {
            floors[size - 1] = (double) bytes;
            seconds[size - 1] = second;
        }
    }

    private void halve() {
        size = CAPACITY / 2;
        readingsPerPoint *= 2;
        for (int i = 0; i < size; i++) {
            int lower = floors[2 * i + 1] < floors[2 * i] ? 2 * i + 1 : 2 * i;
            floors[i] = floors[lower];
            seconds[i] = seconds[lower];
        }
    }

    /**
     * Growth counts if the floor of each quarter lies above the last by a fair part of {@code leastGrowth}. A cache
     * that fills at the start, or one step up, is therefore no leak.
     */
    Leak judge(long leastGrowth, Leak.Verdict ifGrowing) {
        if (size < LEAST_POINTS) {
            return Leak.UNKNOWN;
        }
        LineFit fit = LineFit.of(Arrays.copyOf(seconds, size), Arrays.copyOf(floors, size));
        double[] quarters = IntStream.range(0, 4)
                .mapToDouble(i -> Arrays.stream(floors, i * size / 4, (i + 1) * size / 4)
                        .min()
                        .orElseThrow())
                .toArray();
        double growth = quarters[3] - quarters[0];
        boolean keepsRising = IntStream.range(1, 4).allMatch(i -> quarters[i] - quarters[i - 1] > growth / 10);
        return new Leak(growth > leastGrowth && keepsRising ? ifGrowing : Leak.Verdict.STABLE, fit.slope());
    }
}
