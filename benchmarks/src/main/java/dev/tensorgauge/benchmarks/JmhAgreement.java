package dev.tensorgauge.benchmarks;

import dev.tensorgauge.Microbenchmark;
import dev.tensorgauge.internal.Units;
import dev.tensorgauge.model.Model;
import dev.tensorgauge.model.ModelFactory;
import dev.tensorgauge.report.MicroReport;
import dev.tensorgauge.report.Result;
import java.math.BigInteger;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** The same workloads under JMH and under our two harnesses, in turns. */
@State(Scope.Thread)
public class JmhAgreement {

    private final long[] longs = new SplittableRandom(1).longs(200_000).toArray();
    private final byte[] bytes = new byte[1 << 20];
    private final BigInteger large = new BigInteger(1024, new Random(1)).setBit(0);

    @Benchmark
    public long mix32() {
        return mix(32);
    }

    @Benchmark
    public long mix600() {
        return mix(600);
    }

    @Benchmark
    public byte[] digest32k() {
        return digest(32 << 10);
    }

    @Benchmark
    public long mix200k() {
        return mix(longs.length);
    }

    @Benchmark
    public byte[] digest1m() {
        return digest(bytes.length);
    }

    @Benchmark
    public BigInteger modPow() {
        return BigInteger.TEN.modPow(large, large);
    }

    private long mix(int count) {
        long hash = 0;
        for (int i = 0; i < count; i++) {
            hash = (hash ^ longs[i]) * 0x9E3779B97F4A7C15L;
        }
        return hash;
    }

    private byte[] digest(int count) {
        try {
            MessageDigest digest = MessageDigest.getInstance("SHA-256");
            digest.update(bytes, 0, count);
            return digest.digest();
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    static void run(List<String> only) throws Exception {
        JmhAgreement work = new JmhAgreement();
        System.out.println("| Workload (ns) | Ours | JMH | JMH over ours (range) | |\n|---|---|---|---|---|");
        Map<String, Microbenchmark> micros = new TreeMap<>(Map.of(
                "mix32", new Microbenchmark().addLong("case", work::mix32),
                "mix600", new Microbenchmark().addLong("case", work::mix600),
                "digest32k", new Microbenchmark().add("case", work::digest32k)));
        for (String method :
                only.isEmpty() ? List.of("mix32", "mix600", "digest32k", "mix200k", "digest1m", "modPow") : only) {
            Microbenchmark micro = micros.get(method);
            if (micro != null) {
                micro(method, micro);
            } else {
                macro(method);
            }
        }
    }

    /** Our best round against JMH's best iteration, and our median round against its score, which is the mean. */
    private static void micro(String method, Microbenchmark ours) throws Exception {
        ours.warmUpFor(Duration.ofMillis(400));
        Deque<Double> medians = new ArrayDeque<>();
        Deque<Double> scores = new ArrayDeque<>();
        Rounds.Side ourBest = () -> {
            MicroReport.Case result = ours.run().get("case");
            medians.add(1e3 * result.medianMicros());
            return 1e3 * result.bestMicros();
        };
        Rounds.Side theirBest = () -> {
            var result = Jmh.run(Jmh.brief(JmhAgreement.class, method, Mode.AverageTime))
                    .getPrimaryResult();
            scores.add(result.getScore());
            return result.getStatistics().getMin();
        };
        Rounds.of(ourBest, theirBest).print("Microbenchmark, " + method, 0, 1, "best against best");
        Rounds.of(medians::remove, scores::remove).print("Microbenchmark, " + method, 0, 1, "median against score");
    }

    /** Builds a workload in a fork: a JVM that has run the others would have compiled some of it already. */
    public static final class Factory implements ModelFactory {
        @Override
        public Model create(List<String> arguments) {
            JmhAgreement work = new JmhAgreement();
            Map<String, Supplier<Object>> calls =
                    Map.of("mix200k", work::mix200k, "digest1m", work::digest1m, "modPow", work::modPow);
            Supplier<Object> call = Objects.requireNonNull(calls.get(arguments.getFirst()));
            return Model.of(arguments.getFirst(), _ -> call, Supplier::get);
        }
    }

    /** Median against median, each in a fresh JVM, with our defaults. */
    private static void macro(String method) throws Exception {
        DoubleSummaryStatistics seconds = new DoubleSummaryStatistics();
        Rounds.Side ours = () -> {
            long start = System.nanoTime();
            Result row = dev.tensorgauge.Benchmark.of(Model.fromFactory(Factory.class, method))
                    .forks(1)
                    .run()
                    .results()
                    .getFirst();
            seconds.accept((System.nanoTime() - start) / 1e9);
            return 1e6 * row.percentileMs(50).orElseThrow();
        };
        Rounds rounds = Rounds.of(
                ours,
                () -> Jmh.run(Jmh.brief(JmhAgreement.class, method, Mode.SampleTime)
                                .warmupIterations(20))
                        .getPrimaryResult()
                        .getStatistics()
                        .getPercentile(50));
        rounds.print("Benchmark, " + method, 0, 1, Units.format("ours took %.1f s at most", seconds.getMax()));
    }
}
