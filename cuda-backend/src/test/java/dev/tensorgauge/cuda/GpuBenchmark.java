package dev.tensorgauge.cuda;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tensorgauge.Benchmark;
import dev.tensorgauge.engine.Pretrained;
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
import dev.tensorgauge.model.LoadedModel;
import dev.tensorgauge.model.Model;
import dev.tensorgauge.model.Precision;
import dev.tensorgauge.model.Role;
import dev.tensorgauge.model.Shape;
import dev.tensorgauge.model.Variant;
import dev.tensorgauge.model.Workload;
import dev.tensorgauge.profile.DeviceProbe;
import dev.tensorgauge.profile.LoadProfile;
import dev.tensorgauge.report.Result;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.foreign.Arena;
import java.time.Duration;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Our side of the GPU benchmark: for each workload named on standard input, prints its median milliseconds. The script
 * beside_pytorch.py takes turns with it. Weights are seeded, since the host may have no network.
 */
final class GpuBenchmark {
    private static final Variant FP16 = new Variant("cuda", Precision.FP16, null);

    private GpuBenchmark() {}

    /** Arguments: the size of the GEMM, an encoder, a decoder, the prompt's length, and the tokens to generate. */
    static void main(String[] arguments) throws IOException {
        int length = Integer.parseInt(arguments[3]);
        Shape generating = Shape.of(1, length).generating(Integer.parseInt(arguments[4]));
        System.out.println(Installation.current().gpus().getFirst().name());
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String request = requests.readLine(); request != null; request = requests.readLine()) {
            double millis =
                    switch (request) {
                        case "gemm" ->
                            measure(gemm(Integer.parseInt(arguments[0])), Shape.of(1))
                                    .latencyMs()
                                    .p50();
                        case "encoder" ->
                            measure(seeded(arguments[1]), Shape.of(1, length))
                                    .latencyMs()
                                    .p50();
                        case "decode" ->
                            measure(seeded(arguments[2]), generating)
                                            .generate()
                                            .tokenGaps()
                                            .median()
                                            .toNanos()
                                    / 1e6;
                        default -> throw new IllegalArgumentException(request);
                    };
            System.out.println(millis);
        }
    }

    private static Model seeded(String model) {
        return Pretrained.of(model).withRandomWeights();
    }

    private static Result measure(Model model, Shape shape) {
        Duration time = TestDouble.isInUse() ? Duration.ofMillis(10) : Duration.ofSeconds(2);
        Benchmark benchmark = Benchmark.of(model).warmUpFor(time).measureFor(time);
        if (shape.hasSequenceLength()) {
            benchmark.backends(FP16.backend()).precisions(FP16.precision()).sequenceLengths(shape.sequenceLength());
        }
        Result row = (shape.newTokens() > 0 ? benchmark.generate(shape.newTokens()) : benchmark)
                .run()
                .results()
                .getFirst();
        if (!TestDouble.isInUse()) {
            row.warnings().forEach(warning -> System.err.println(row.label() + ": " + warning));
        }
        return row;
    }

    /** One whole linear layer: its time includes rounding the fp32 activations, and its output is fp32. */
    private static Model gemm(int size) {
        return new Model() {
            @Override
            public String name() {
                return "gemm";
            }

            @Override
            public LoadedModel load(Variant variant, LoadProfile profile) throws Exception {
                Backend backend = new CudaProvider().open(1);
                LoadedModel calls =
                        Model.ofVoid("gemm", _ -> 0, layer(backend, size)).load(variant, profile);
                return new LoadedModel() {
                    @Override
                    public Workload<?> prepare(Shape shape) throws Exception {
                        return calls.prepare(shape);
                    }

                    @Override
                    public Optional<DeviceProbe> device() {
                        return backend.device();
                    }

                    @Override
                    public void close() {
                        backend.close();
                    }
                };
            }
        };
    }

    /** On random data, since zeros draw less power and so run at higher clocks. */
    private static Model.VoidCall<Integer> layer(Backend backend, int size) {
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
        Tensor x = graph.input(size, size);
        graph.append(new Op.Linear(x, weight, null, Activation.NONE, null));
        Stage stage = graph.endStage("gemm");
        Plan plan = backend.compile(graph.build());
        float[] values = new float[x.size()];
        fill.accept(values);
        plan.write(x, values);
        return _ -> plan.run(stage);
    }
}
