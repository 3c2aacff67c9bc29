package dev.tensorgauge.benchmarks;

import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.State;
import dev.tensorgauge.Microbenchmark;
import dev.tensorgauge.internal.Units;
import dev.tensorgauge.model.Model;
import dev.tensorgauge.report.Result;
import java.math.BigInteger;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.util.DoubleSummaryStatistics;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;

/** The same workloads under JMH and under our two harnesses, in turns. */
@State(Scope.Thread)
public class JmhAgreement {
    private static final int ROUNDS = 11;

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

    static void run() throws Exception {
        JmhAgreement work = new JmhAgreement();
        System.out.println("| Workload (ns) | Ours | JMH | JMH over ours (range) | |\n|---|---|---|---|---|");
        micro("mix32", new Microbenchmark().addLong("case", work::mix32));
        micro("mix600", new Microbenchmark().addLong("case", work::mix600));
        micro("digest32k", new Microbenchmark().add("case", work::digest32k));
        macro("mix200k", work::mix200k);
        macro("digest1m", work::digest1m);
        macro("modPow", work::modPow);
    }

    /** Our best round against JMH's own score, the mean. */
    private static void micro(String method, Microbenchmark ours) throws Exception {
        ours.warmUpFor(Duration.ofMillis(400));
        Rounds.of(ROUNDS, () -> 1e3 * ours.run().get("case").bestMicros(),
                        () -> Jmh.run(Jmh.brief(JmhAgreement.class, method, Mode.AverageTime)).getPrimaryResult().getScore())
                .print("Microbenchmark, " + method, 0, 1, "");
    }

    /** Median against median, with our defaults. */
    private static void macro(String method, Supplier<Object> call) throws Exception {
        DoubleSummaryStatistics seconds = new DoubleSummaryStatistics();
        Rounds.Side ours = () -> {
            long start = System.nanoTime();
            Result row = dev.tensorgauge.Benchmark.of(Model.of(method, _ -> call, Supplier::get)).run().results().getFirst();
            seconds.accept((System.nanoTime() - start) / 1e9);
            return 1e6 * row.percentileMs(50).orElseThrow();
        };
        Rounds rounds = Rounds.of(ROUNDS, ours, () -> Jmh.run(Jmh.brief(JmhAgreement.class, method, Mode.SampleTime)).getPrimaryResult().getStatistics().getPercentile(50));
        rounds.print("Benchmark, " + method, 0, 1, Units.format("ours took %.1f s at most", seconds.getMax()));
    }
}
