package dev.tensorgauge.benchmarks;

import dev.tensorgauge.Benchmark;
import dev.tensorgauge.internal.Units;
import dev.tensorgauge.model.Model;
import dev.tensorgauge.profile.AccuracyMeter;
import dev.tensorgauge.profile.Section;
import dev.tensorgauge.stats.Statistics;
import java.time.Duration;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** Runs several sides in turns, so that each round's ratio compares them under the same noise. */
final class Rounds {
    private static final int ROUNDS = Integer.getInteger("rounds", 7);
    private static final long TURN_NANOS = 300_000_000L;

    // Peers' threads spin for a while after a call, and would take a core from whoever goes next.
    private static final long PAUSE_MILLIS = 150;

    /** One turn, which gives a cost: less is better. */
    interface Side {
        double turn() throws Exception;
    }

    private final double[][] costs;

    private Rounds(double[][] costs) {
        this.costs = costs;
    }

    static Rounds of(Side... sides) throws Exception {
        return of(ROUNDS, sides);
    }

    static Rounds of(int rounds, Side... sides) throws Exception {
        double[][] costs = new double[sides.length][rounds];
        for (int round = 0; round < rounds; round++) {
            for (int place = 0; place < sides.length; place++) {
                int side = (place + round) % sides.length;
                Thread.sleep(PAUSE_MILLIS);
                costs[side][round] = sides[side].turn();
            }
        }
        return new Rounds(costs);
    }

    /** Warms a call up, and returns a side that gives its median milliseconds over a turn. */
    static Side timing(Section.VoidBody<Exception> call) throws Exception {
        Benchmark.of(Model.ofVoid("warm-up", _ -> call, Section.VoidBody::run))
                .warmUpFor(Duration.ofSeconds(4))
                .iterations(1)
                .run();
        return () -> {
            DoubleStream.Builder millis = DoubleStream.builder();
            long began = System.nanoTime();
            for (int calls = 0; calls < 3 || System.nanoTime() - began < TURN_NANOS; calls++) {
                long start = System.nanoTime();
                call.run();
                millis.add((System.nanoTime() - start) / 1e6);
            }
            return Statistics.median(millis.build().toArray());
        };
    }

    double median(int side) {
        return Statistics.median(costs[side]);
    }

    /** How many times as fast one side is as another: the median over rounds, and their range. */
    String speed(int side, int against) {
        double[] ratios = Statistics.sorted(IntStream.range(0, costs[side].length)
                .mapToDouble(round -> costs[against][round] / costs[side][round])
                .toArray());
        return Units.format("%.2f (%.2f-%.2f)", Statistics.median(ratios), ratios[0], ratios[ratios.length - 1]);
    }

    /** Prints a line of a Markdown table. */
    void print(String work, int side, int against, String note) {
        System.out.println("| "
                + String.join(
                        " | ",
                        work,
                        Units.number(median(side)),
                        Units.number(median(against)),
                        speed(side, against),
                        note)
                + " |");
    }

    /** Throws unless two outputs point the same way, and says how closely they do. */
    static String agreement(float[] theirs, float[] ours, double leastCosine) {
        AccuracyMeter meter = new AccuracyMeter();
        meter.add(theirs, ours);
        double cosine = meter.snapshot().cosineSimilarity().orElse(Double.NaN);
        if (!(cosine >= leastCosine)) {
            throw new IllegalStateException("the outputs disagree: cosine " + cosine + " is under " + leastCosine);
        }
        return Units.format("cosine %.6f", cosine);
    }
}
