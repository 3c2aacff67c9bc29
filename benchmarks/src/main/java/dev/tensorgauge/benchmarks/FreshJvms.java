package dev.tensorgauge.benchmarks;

import dev.tensorgauge.Benchmark;
import dev.tensorgauge.engine.Pretrained;
import dev.tensorgauge.internal.Host;
import dev.tensorgauge.internal.Jvm;
import dev.tensorgauge.internal.Units;
import dev.tensorgauge.model.Precision;
import dev.tensorgauge.model.Shape;
import dev.tensorgauge.profile.MemoryProfiler;
import dev.tensorgauge.profile.Section;
import dev.tensorgauge.run.ForkOptions;
import dev.tensorgauge.stats.Statistics;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import jdk.incubator.vector.FloatVector;

/** What only a fresh JVM can show: load time, peak RSS, the time to full speed, and whether every JVM gets there. */
public final class FreshJvms {
    private static final int JVMS = 10;
    private static final Shape SHAPE = Shape.of(1, 128);

    private FreshJvms() {}

    /** A child, which prints its findings as a line of numbers. */
    public static void main(String[] arguments) throws Exception {
        int threads = Integer.parseInt(arguments[1]);
        DoubleStream findings =
                switch (arguments[0]) {
                    case "ours" -> loadOurs(arguments[2], threads);
                    case "onnx" -> loadOnnx(arguments[2], threads);
                    default -> reachSpeed(arguments[2], threads, arguments[0]);
                };
        System.out.println(findings.mapToObj(String::valueOf).collect(Collectors.joining(" ")));
    }

    private static DoubleStream loadOurs(String folder, int threads) throws Exception {
        long start = System.nanoTime();
        try (Ours ours = new Ours(folder, Precision.FP32, threads, SHAPE)) {
            return timeAndPeak(start, ours::run);
        }
    }

    private static DoubleStream loadOnnx(String file, int threads) throws Exception {
        long start = System.nanoTime();
        try (OnnxEncoder theirs = new OnnxEncoder(file, threads)) {
            theirs.feed(new int[][] {IntStream.range(1000, 1128).toArray()});
            return timeAndPeak(start, theirs::run);
        }
    }

    private static DoubleStream timeAndPeak(long start, Section.VoidBody<Exception> call) throws Exception {
        call.run();
        double loadMillis = (System.nanoTime() - start) / 1e6;
        for (int i = 0; i < 30; i++) {
            call.run();
        }
        return DoubleStream.of(
                loadMillis, Objects.requireNonNull(Host.resident().peak()) / 0x1p20);
    }

    /**
     * Gives the JVM's age when five calls running first came within 25% of its final speed, that speed, and its
     * allocation.
     */
    private static DoubleStream reachSpeed(String folder, int threads, String host) throws Exception {
        if (host.equals("segments")) {
            useVectorsOnHeapSegments();
        }
        for (Precision other : host.equals("precisions")
                ? List.of(Precision.INT4, Precision.FP16, Precision.INT8)
                : List.<Precision>of()) {
            Benchmark.of(Pretrained.of(folder))
                    .precisions(other)
                    .threads(threads)
                    .sequenceLengths(1, 32)
                    .warmup(30)
                    .iterations(1)
                    .run();
        }
        try (Ours ours = new Ours(folder, Precision.FP32, threads, SHAPE)) {
            double[] millis = new double[200];
            double[] ages = new double[millis.length];
            for (int call = 0; call < millis.length; call++) {
                ages[call] = ManagementFactory.getRuntimeMXBean().getUptime() / 1e3;
                long start = System.nanoTime();
                ours.run();
                millis[call] = (System.nanoTime() - start) / 1e6;
            }
            double steady = Statistics.median(Arrays.copyOfRange(millis, 150, 200));
            int first = IntStream.range(0, 195)
                    .filter(call -> Arrays.stream(millis, call, call + 5).allMatch(each -> each < 1.25 * steady))
                    .findFirst()
                    .orElse(199);
            double allocated = Objects.requireNonNull(
                    MemoryProfiler.allocatedPerCall(20, ours::run).onAllThreads());
            return DoubleStream.of(ages[first], steady, allocated);
        }
    }

    /** What a host application might do, and what slows kernels that take segments themselves. */
    private static void useVectorsOnHeapSegments() {
        MemorySegment heap = MemorySegment.ofArray(new float[1024]);
        for (int i = 0; i < 5_000_000; i++) {
            FloatVector.fromMemorySegment(FloatVector.SPECIES_PREFERRED, heap, i % 512, ByteOrder.nativeOrder())
                    .add(1)
                    .intoMemorySegment(heap, 0, ByteOrder.nativeOrder());
        }
    }

    private static float[] child(String kind, int threads, String model, List<String> flags) throws IOException {
        List<String> command =
                new ArrayList<>(List.of(ForkOptions.inherited().java().toString()));
        command.addAll(Jvm.flags());
        command.addAll(flags);
        command.addAll(List.of(
                "-cp", System.getProperty("java.class.path"), FreshJvms.class.getName(), kind, "" + threads, model));
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        List<String> lines = process.inputReader().lines().toList();
        if (process.onExit().join().exitValue() != 0) {
            throw new IOException(String.join("\n", lines));
        }
        return PythonPeer.parse(lines.getLast());
    }

    private static String miniLmFolder() throws IOException {
        Pretrained.of(Peers.MINILM).open().close();
        return String.valueOf(
                Path.of(PythonPeer.file(Peers.MINILM, "config.json")).getParent());
    }

    static void againstOnnxRuntime(int threads) throws Exception {
        String folder = miniLmFolder();
        String onnx = PythonPeer.file(Peers.MINILM_ONNX, "onnx/model.onnx");
        for (List<String> flags :
                List.of(Pretrained.of(folder).recipe().orElseThrow().jvmFlags(), List.<String>of())) {
            // Each child gives both figures, so the second table replays the first one's children.
            Deque<Float> ourPeaks = new ArrayDeque<>();
            Deque<Float> theirPeaks = new ArrayDeque<>();
            String note = flags.isEmpty() ? "the JVM's defaults" : String.join(" ", flags);
            Rounds.of(
                            () -> loadTime(child("ours", threads, folder, flags), ourPeaks),
                            () -> loadTime(child("onnx", threads, onnx, flags), theirPeaks))
                    .print("MiniLM load and first call in a fresh JVM, ONNX Runtime", 0, 1, note);
            Rounds.of(ourPeaks::remove, theirPeaks::remove).print("MiniLM peak RSS in MB, ONNX Runtime", 0, 1, note);
        }
    }

    private static double loadTime(float[] findings, Deque<Float> peaks) {
        peaks.add(findings[1]);
        return findings[0];
    }

    static void run() throws IOException {
        String folder = miniLmFolder();
        System.out.println(
                "| Host, " + JVMS
                        + " JVMs each | Threads | Seconds to steady speed | MiniLM 1x128, ms | Bytes allocated per call |\n|---|---|---|---|---|");
        for (String host : List.of("plain 1", "plain 2", "precisions 2", "segments 2")) {
            String[] parts = host.split(" ", -1);
            List<float[]> findings = new ArrayList<>();
            while (findings.size() < JVMS) {
                findings.add(child(parts[0], Integer.parseInt(parts[1]), folder, List.of()));
            }
            IntFunction<String> range = column -> {
                DoubleSummaryStatistics all =
                        findings.stream().mapToDouble(each -> each[column]).summaryStatistics();
                return Units.number(all.getMin()) + "-" + Units.number(all.getMax());
            };
            System.out.println("| "
                    + String.join(
                            " | ",
                            parts[0],
                            parts[1],
                            parts[0].equals("plain") ? range.apply(0) : "",
                            range.apply(1),
                            range.apply(2))
                    + " |");
        }
    }
}
