package dev.tensorgauge.cuda;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tensorgauge.engine.Pretrained;
import dev.tensorgauge.engine.Session;
import dev.tensorgauge.engine.backend.Backend;
import dev.tensorgauge.engine.backend.Encoding;
import dev.tensorgauge.engine.backend.Plan;
import dev.tensorgauge.engine.graph.Activation;
import dev.tensorgauge.engine.graph.GraphBuilder;
import dev.tensorgauge.engine.graph.Op;
import dev.tensorgauge.engine.graph.Stage;
import dev.tensorgauge.engine.graph.Tensor;
import dev.tensorgauge.engine.graph.Weight;
import dev.tensorgauge.engine.weights.Quantizer;
import dev.tensorgauge.model.Precision;
import dev.tensorgauge.model.Role;
import dev.tensorgauge.model.Shape;
import dev.tensorgauge.model.Variant;
import dev.tensorgauge.model.Workload;
import dev.tensorgauge.profile.LoadProfile;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Our side of the GPU benchmark: for each request on standard input, prints the median milliseconds. The script
 * beside_pytorch.py takes turns with it, and times PyTorch with the same loop. Weights are seeded, since the host may
 * have no network.
 */
final class GpuBenchmark {
    /** Makes a call, and adds the nanoseconds of each thing in it that is timed. */
    private interface Sampler {
        void sample(List<Long> nanos) throws Exception;
    }

    /** The kind is gemm, encode, prefill or decode. */
    private record Request(String kind, String model, Precision precision, int batch, int length, int newTokens) {}

    // Everything stays loaded until the process ends, so that a round costs no load.
    private final Map<List<Object>, Session> sessions = new HashMap<>();
    private final Map<Request, Sampler> samplers = new HashMap<>();

    private GpuBenchmark() {}

    /** A line has the fields of a request, and then the seconds to warm up for and to measure for. */
    static void main() throws Exception {
        System.out.println(Installation.current().gpus().getFirst().name());
        GpuBenchmark benchmark = new GpuBenchmark();
        BufferedReader lines = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String line = lines.readLine(); line != null; line = lines.readLine()) {
            String[] words = line.split(" ", -1);
            Request request = new Request(
                    words[0],
                    words[1],
                    Precision.of(words[2]),
                    Integer.parseInt(words[3]),
                    Integer.parseInt(words[4]),
                    Integer.parseInt(words[5]));
            Sampler sampler = benchmark.samplers.computeIfAbsent(request, benchmark::prepare);
            medianMillis(sampler, Double.parseDouble(words[6]));
            System.out.println(medianMillis(sampler, Double.parseDouble(words[7])));
        }
    }

    private static double medianMillis(Sampler sampler, double seconds) throws Exception {
        List<Long> nanos = new ArrayList<>();
        long start = System.nanoTime();
        do {
            sampler.sample(nanos);
        } while ((System.nanoTime() - start) / 1e9 < seconds);
        nanos.sort(null);
        return (nanos.get((nanos.size() - 1) / 2) + nanos.get(nanos.size() / 2)) / 2e6;
    }

    private Sampler prepare(Request request) {
        if (request.kind().equals("gemm")) {
            return gemm(request.length());
        }
        Session session = sessions.computeIfAbsent(
                List.of(request.model(), request.precision()),
                _ -> Pretrained.of(request.model())
                        .withRandomWeights()
                        .open(new Variant("cuda", request.precision(), null)));
        Shape shape = Shape.of(request.batch(), request.length());
        return switch (request.kind()) {
            case "encode" -> wholeCalls(session.prepare(shape));
            case "prefill" -> wholeCalls(session.prepare(shape.generating(1)));
            case "decode" -> tokenGaps(session.prepare(shape.generating(request.newTokens())));
            default -> throw new IllegalArgumentException(request.kind());
        };
    }

    private static <I> Sampler wholeCalls(Workload<I> workload) {
        return nanos -> {
            I input = workload.input(0, new SplittableRandom(1));
            long start = System.nanoTime();
            workload.call(input, () -> {});
            nanos.add(System.nanoTime() - start);
        };
    }

    private static <I> Sampler tokenGaps(Workload<I> workload) {
        return nanos -> {
            List<Long> times = new ArrayList<>();
            workload.call(workload.input(0, new SplittableRandom(1)), () -> times.add(System.nanoTime()));
            IntStream.range(1, times.size()).forEach(i -> nanos.add(times.get(i) - times.get(i - 1)));
        };
    }

    /**
     * A square fp16 layer with an fp32 output. An earlier stage makes its input, and so does the rounding. The data is
     * random, since zeros draw less power and so run at higher clocks.
     */
    private static Sampler gemm(int size) {
        Backend backend = new CudaProvider().open(1);
        SplittableRandom random = new SplittableRandom(1);
        Consumer<float[]> fill =
                values -> IntStream.range(0, values.length).forEach(i -> values[i] = (float) random.nextGaussian());
        Weight weight = new Weight("w", Weight.Kind.MATRIX, Role.FFN, size, size);
        try (Arena arena = Arena.ofConfined()) {
            backend.hold(
                    weight,
                    Quantizer.encode(weight, Encoding.FP16, (_, row) -> fill.accept(row), arena),
                    LoadProfile.off());
        }
        GraphBuilder graph = new GraphBuilder();
        Tensor input = graph.input(size, size);
        Tensor x = graph.activate(input, Activation.NONE);
        Stage rounding = graph.endStage("rounding");
        graph.append(new Op.Linear(x, weight, null, Activation.NONE, null));
        Stage product = graph.endStage("gemm");
        Plan plan = backend.compile(graph.build());
        float[] values = new float[input.size()];
        fill.accept(values);
        plan.write(input, values);
        plan.run(rounding);
        return nanos -> {
            long start = System.nanoTime();
            plan.run(product);
            nanos.add(System.nanoTime() - start);
        };
    }
}
