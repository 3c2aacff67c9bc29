package dev.tensorgauge;

import dev.tensorgauge.internal.Require;
import dev.tensorgauge.profile.NanoClock;
import dev.tensorgauge.report.MicroReport;
import dev.tensorgauge.stats.Statistics;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.DoubleSupplier;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/**
 * Times host-side code that takes nanoseconds to microseconds, which is too short to time call by call: each case runs
 * in rounds of many calls, and the best round counts. Not thread-safe.
 *
 * <pre>{@code
 * System.out.print(new Microbenchmark().add("parse", () -> parse(text)).addLong("hash", () -> hash(text)).run());
 * }</pre>
 *
 * <p>Results are consumed, so the work can't be optimized away. Read inputs from fields that aren't constants, or the
 * compiler may work the answer out ahead.
 */
public final class Microbenchmark {
    private static final long ROUND_NANOS = 100_000_000L;
    private static final long WARM_BURST_NANOS = 1_000_000L;

    private final Map<String, LongConsumer> cases = new LinkedHashMap<>();
    private NanoClock clock = NanoClock.SYSTEM;
    private Duration warmup = Duration.ofSeconds(1);
    private int rounds = 5;
    private int calls;

    /** Adds a case that gives an object. */
    public Microbenchmark add(String name, Supplier<?> body) {
        return put(name, CallLoop.copyFor(body, null, null));
    }

    /** Adds a case that gives a whole number, which is then not boxed. */
    public Microbenchmark addLong(String name, LongSupplier body) {
        return put(name, CallLoop.copyFor(null, body, null));
    }

    public Microbenchmark addDouble(String name, DoubleSupplier body) {
        return put(name, CallLoop.copyFor(null, null, body));
    }

    private Microbenchmark put(String name, LongConsumer loop) {
        if (cases.putIfAbsent(Require.named(name, "a case's name"), loop) != null) {
            throw new IllegalArgumentException("two cases are called '" + name + "'; give each a name of its own");
        }
        return this;
    }

    /** Five by default. */
    public Microbenchmark rounds(int count) {
        rounds = Require.atLeast(1, count, "the count of rounds");
        return this;
    }

    /** The calls in a round; by default, as many as take 0.1 s. */
    public Microbenchmark calls(int count) {
        calls = Require.atLeast(1, count, "the count of calls");
        return this;
    }

    /** How long each case warms up; 1 s by default. */
    public Microbenchmark warmUpFor(Duration time) {
        warmup = Require.positive(time, "the warm-up time");
        return this;
    }

    public Microbenchmark clock(NanoClock clock) {
        this.clock = Objects.requireNonNull(clock);
        return this;
    }

    /** The cases take turns round by round, so that a busy spell of the machine falls on all of them. */
    public MicroReport run() {
        Require.atLeast(1, cases.size(), "the count of cases");
        List<LongConsumer> loops = List.copyOf(cases.values());
        long[] counts = loops.stream().mapToLong(this::warmUp).toArray();
        double[][] micros = new double[loops.size()][rounds];
        for (int round = 0; round < rounds; round++) {
            for (int i = 0; i < loops.size(); i++) {
                micros[i][round] = time(loops.get(i), counts[i]) / 1e3 / counts[i];
            }
        }
        List<MicroReport.Case> results = new ArrayList<>();
        for (String name : cases.keySet()) {
            double[] own = micros[results.size()];
            results.add(new MicroReport.Case(
                    name, counts[results.size()], Arrays.stream(own).min().orElseThrow(), Statistics.median(own)));
        }
        return new MicroReport(results);
    }

    /** Returns the calls for a round. Many short bursts get the loop compiled as a whole, and not only from inside. */
    private long warmUp(LongConsumer loop) {
        long burst = 1;
        double nanosPerCall = 0;
        for (long spent = 0; spent < warmup.toNanos(); ) {
            long nanos = Math.max(1, time(loop, burst));
            nanosPerCall = (double) nanos / burst;
            spent += nanos;
            burst = nanos < WARM_BURST_NANOS ? 2 * burst : burst;
        }
        return calls > 0 ? calls : Math.max(1, Math.round(ROUND_NANOS / nanosPerCall));
    }

    private long time(LongConsumer loop, long count) {
        long start = clock.nanoTime();
        loop.accept(count);
        return clock.nanoTime() - start;
    }
}
