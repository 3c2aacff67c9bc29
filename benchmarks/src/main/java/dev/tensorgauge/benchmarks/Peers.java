package dev.tensorgauge.benchmarks;

import dev.tensorgauge.Comparison;
import dev.tensorgauge.engine.Pretrained;
import dev.tensorgauge.engine.Session;
import dev.tensorgauge.engine.backend.Backend;
import dev.tensorgauge.engine.backend.BackendProvider;
import dev.tensorgauge.engine.backend.EncodedMatrix;
import dev.tensorgauge.engine.backend.Encoding;
import dev.tensorgauge.engine.backend.Plan;
import dev.tensorgauge.engine.graph.Activation;
import dev.tensorgauge.engine.graph.GraphBuilder;
import dev.tensorgauge.engine.graph.Op;
import dev.tensorgauge.engine.graph.Stage;
import dev.tensorgauge.engine.graph.Tensor;
import dev.tensorgauge.engine.graph.Weight;
import dev.tensorgauge.internal.Units;
import dev.tensorgauge.model.Precision;
import dev.tensorgauge.model.Role;
import dev.tensorgauge.model.Shape;
import dev.tensorgauge.model.Variant;
import dev.tensorgauge.profile.LoadProfile;
import dev.tensorgauge.profile.Section;
import dev.tensorgauge.report.Change;
import dev.tensorgauge.report.Environment;
import dev.tensorgauge.run.Contender;
import dev.tensorgauge.run.ForkOptions;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Us and the peers in turns, on the same models, shapes and threads, all in a JVM that has already run several
 * precisions.
 */
final class Peers {
    static final String MINILM = "sentence-transformers/all-MiniLM-L6-v2";
    static final String MINILM_ONNX = "Xenova/all-MiniLM-L6-v2";
    private static final String BERT = "google-bert/bert-base-uncased";
    private static final String SMOLLM = "HuggingFaceTB/SmolLM2-135M-Instruct";
    private static final int NEW_TOKENS = 33;
    private static final Shape GENERATING = Shape.of(1, 16).generating(NEW_TOKENS);
    private static final Map<Precision, String> GGUF_TYPES = Map.of(
            Precision.FP16,
            "F16",
            Precision.INT8,
            "Q8_0",
            Precision.W8A8,
            "Q8_0",
            Precision.INT4,
            "Q4_0",
            Precision.INT4_TUNED,
            "Q4_0");
    private static final List<Precision> NARROW = List.of(Precision.FP16, Precision.INT8, Precision.INT4);

    private final int threads;

    private Peers(int threads) {
        this.threads = threads;
    }

    static void run(List<String> parts) throws Exception {
        Predicate<String> wanted = part -> parts.isEmpty() || parts.contains(part);
        System.out.println(Environment.current());
        for (int threads = 1; threads <= 2; threads++) {
            Peers peers = new Peers(threads);
            try (Session session = Pretrained.of(SMOLLM).open(Variant.DEFAULT.withThreads(threads))) {
                System.out.println(
                        "\nThreads: " + threads + ", " + session.compute().orElseThrow() + ", "
                                + session.limits().orElseThrow());
            }
            System.out.println(
                    "\n| Work (ms unless named) | Ours | Other | Our speed (range) | |\n|---|---|---|---|---|");
            Map<String, Section.VoidBody<Exception>> all = new LinkedHashMap<>();
            all.put("precisions", () -> peers.againstOurFp32(NARROW));
            all.put("gemm", peers::gemm);
            all.put("encoder", peers::encoders);
            all.put("decoder", peers::decoder);
            all.put("w8a8", peers::w8a8);
            all.put("avx2", peers::avx2);
            all.put("load", () -> FreshJvms.againstOnnxRuntime(peers.threads));
            for (Map.Entry<String, Section.VoidBody<Exception>> part : all.entrySet()) {
                if (wanted.test(part.getKey())) {
                    part.getValue().run();
                }
            }
        }
    }

    private void gemm() throws Exception {
        for (int[] size : new int[][] {{128, 384, 384}, {128, 1536, 384}, {128, 384, 1536}, {1024, 1024, 1024}}) {
            int m = size[0];
            int n = size[1];
            int k = size[2];
            try (Backend backend = BackendProvider.named("cpu").open(threads);
                    PythonPeer blas = new PythonPeer("openblas.py", "" + threads, "" + m, "" + n, "" + k)) {
                Weight weight = new Weight("w", Weight.Kind.MATRIX, Role.OTHER, n, k);
                backend.hold(
                        weight,
                        new EncodedMatrix(
                                Encoding.FP32, n, k, MemorySegment.ofArray(pattern(n * k, 251)), MemorySegment.NULL),
                        LoadProfile.off());
                GraphBuilder graph = new GraphBuilder();
                Tensor x = graph.input(m, k);
                Tensor y = graph.output(graph.append(new Op.Linear(x, weight, null, Activation.NONE, null)));
                Stage stage = graph.endStage("gemm");
                Plan plan = backend.compile(graph.build());
                plan.write(x, pattern(m * k, 241));
                Rounds rounds = Rounds.of(Rounds.timing(() -> plan.run(stage)), () -> blas.ask("time")[0]);
                float[] product = new float[m * n];
                plan.read(y, product);
                rounds.print(
                        "GEMM " + m + "x" + n + "x" + k + ", OpenBLAS",
                        0,
                        1,
                        Rounds.agreement(
                                        blas.ask("last-row"), Arrays.copyOfRange(product, (m - 1) * n, m * n), 0.999999)
                                + Units.format(", %.0f GFLOP/s", 2e-6 * m * n * k / rounds.median(0)));
            }
        }
    }

    /** As openblas.py fills its matrices. */
    private static float[] pattern(int count, int period) {
        float[] values = new float[count];
        IntStream.range(0, count).forEach(i -> values[i] = (float) (i % period) / period - 0.5f);
        return values;
    }

    private void encoders() throws Exception {
        String fp32 = PythonPeer.file(MINILM_ONNX, "onnx/model.onnx");
        for (String shape : List.of("1x16", "1x128", "8x128", "1x512")) {
            encoder("MiniLM", MINILM, fp32, Precision.FP32, Shape.parse(shape));
        }
        encoder("bert-base", BERT, PythonPeer.file(BERT, "exported-1.onnx"), Precision.FP32, Shape.of(1, 128));
        encoder(
                "MiniLM",
                MINILM,
                PythonPeer.file(MINILM_ONNX, "onnx/model_quantized.onnx"),
                Precision.INT8,
                Shape.of(1, 128));
    }

    private void encoder(String name, String model, String onnx, Precision precision, Shape shape) throws Exception {
        try (Ours ours = new Ours(model, precision, threads, shape);
                OnnxEncoder theirs = new OnnxEncoder(onnx, threads)) {
            theirs.feed(ours.ids);
            String agreement = Rounds.agreement(
                    theirs.embedding(), ours.output(), precision.equals(Precision.FP32) ? 0.999999 : 0.95);
            Rounds.of(Rounds.timing(ours::run), Rounds.timing(theirs::run))
                    .print(
                            name + " " + precision + " " + shape + ", ONNX Runtime "
                                    + (precision.equals(Precision.FP32) ? "fp32" : "int8"),
                            0,
                            1,
                            agreement);
        }
    }

    private void w8a8() throws Exception {
        for (Shape shape : List.of(Shape.of(1, 128), Shape.of(8, 128))) {
            encoder("MiniLM", MINILM, PythonPeer.file(MINILM_ONNX, "onnx/model_quantized.onnx"), Precision.W8A8, shape);
            encoder(
                    "bert-base",
                    BERT,
                    PythonPeer.file(BERT, "exported-" + shape.batchSize() + "-int8.onnx"),
                    Precision.W8A8,
                    shape);
        }
        againstOurFp32(List.of(Precision.W8A8));
        againstLlamaCpp(List.of(Precision.W8A8));
    }

    private void againstOurFp32(List<Precision> precisions) throws Exception {
        for (String model : List.of(MINILM, SMOLLM)) {
            try (Ours fp32 = new Ours(model, Precision.FP32, threads, Shape.of(1, 128))) {
                Rounds.Side baseline = Rounds.timing(fp32::run);
                for (Precision precision : precisions) {
                    try (Ours narrow = new Ours(model, precision, threads, Shape.of(1, 128))) {
                        Rounds.of(Rounds.timing(narrow::run), baseline)
                                .print(
                                        (model.equals(MINILM) ? "MiniLM " : "SmolLM2 prefill ") + precision
                                                + " 1x128, our fp32",
                                        0,
                                        1,
                                        "");
                    }
                }
            }
        }
    }

    private void againstLlamaCpp(List<Precision> precisions) throws Exception {
        for (Precision precision : precisions) {
            String type = Objects.requireNonNull(GGUF_TYPES.get(precision));
            try (PythonPeer llama = new PythonPeer("llamacpp.py", SMOLLM, type, "" + threads);
                    Ours decode = new Ours(SMOLLM, precision, threads, GENERATING);
                    Ours prefill = new Ours(SMOLLM, precision, threads, Shape.of(1, 128))) {
                String agreement = Rounds.agreement(
                        llama.ask("logits " + words(decode.ids[0])), decode.output(), type.equals("Q4_0") ? 0.9 : 0.99);
                Rounds.timing(decode::run);
                Rounds.of(
                                decode::decodeMillis,
                                () -> llama.ask("decode " + (NEW_TOKENS - 1) + " " + words(decode.ids[0]))[0])
                        .print("SmolLM2 decode " + precision + ", a token, llama.cpp " + type, 0, 1, agreement);
                Rounds.of(Rounds.timing(prefill::run), () -> llama.ask("prefill " + words(prefill.ids[0]))[0])
                        .print("SmolLM2 prefill " + precision + " 1x128, llama.cpp " + type, 0, 1, "");
            }
        }
    }

    private void decoder() throws Exception {
        againstLlamaCpp(NARROW);
        againstLlamaCpp(List.of(Precision.INT4_TUNED));
        try (Ours int8 = new Ours(SMOLLM, Precision.INT8, threads, GENERATING);
                Ours fp32 = new Ours(SMOLLM, Precision.FP32, threads, GENERATING)) {
            Rounds.timing(int8::run);
            Rounds.timing(fp32::run);
            Rounds.of(int8::decodeMillis, fp32::decodeMillis).print("SmolLM2 decode int8, a token, our fp32", 0, 1, "");
        }
    }

    private static String words(int[] ids) {
        return IntStream.of(ids).mapToObj(String::valueOf).collect(Collectors.joining(" "));
    }

    private void avx2() {
        Contender wide = Contender.of(Pretrained.of(MINILM))
                .withVariant(Variant.DEFAULT.withThreads(threads))
                .withJvm(ForkOptions.inherited());
        Change change = Comparison.of(wide.withJvm(ForkOptions.inherited().plusFlags("-XX:UseAVX=2")), wide)
                .pairs(5)
                .run()
                .changes()
                .getFirst();
        DoubleSummaryStatistics pairs =
                change.pairRatios().stream().mapToDouble(Double::doubleValue).summaryStatistics();
        System.out.println(Units.format(
                "| MiniLM fp32 1x128 on AVX2, our widest vectors | %.1f | %.1f | %.2f (%.2f-%.2f) | |",
                change.baseline(), change.candidate(), change.ratio(), pairs.getMin(), pairs.getMax()));
    }
}
