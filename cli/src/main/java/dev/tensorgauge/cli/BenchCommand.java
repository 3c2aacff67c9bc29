package dev.tensorgauge.cli;

import dev.tensorgauge.Benchmark;
import dev.tensorgauge.model.Axis;
import dev.tensorgauge.model.Model;
import dev.tensorgauge.model.Precision;
import dev.tensorgauge.onnx.OnnxModel;
import dev.tensorgauge.report.Report;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code tensorgauge bench}. */
@Command(
        name = "bench",
        description = "Measure models' latency, throughput, memory and quality, and say which to ship.",
        footerHeading = "%nExamples:%n",
        footer = {
            "  tensorgauge bench",
            "  tensorgauge bench sentence-transformers/all-MiniLM-L6-v2 --batch-sizes 1,8",
            "  tensorgauge bench minilm-l6 e5-small model.onnx --batch-sizes 1 --budget 'p99<50ms'",
            "  tensorgauge bench minilm-l6 e5-small --precisions fp32,int4 --data pairs.csv --budget 'drop<2%%'",
            "  tensorgauge bench factory:com.acme.IndexFactory --fork-class-path app.jar --param efSearch=16,64",
            "  tensorgauge bench fp32=model.onnx,int8=model_quantized.onnx --accuracy -o report.html",
            "  tensorgauge bench gpt2 --batch-sizes 1 --generate 32 --precisions fp32,int8 --accuracy",
            "  tensorgauge bench openai:http://127.0.0.1:8080/v1 --served-model NAME --generate 64 --rate 2",
            "  tensorgauge bench minilm-l6 --search --budget 'p99<50ms' --threads 1,2 --batch-sizes 1,4"
        })
final class BenchCommand implements Callable<Integer> {
    @Parameters(
            arity = "0..*",
            paramLabel = "MODEL",
            description = ModelOptions.KINDS + ". The first is the reference (default: minilm-l6 on random weights).")
    List<String> models = new ArrayList<>();

    @Option(names = "--batch-sizes", paramLabel = "N,N", description = "Batch sizes (default: 1,8,32).")
    @Nullable
    String batchSizes;

    @Option(
            names = "--seq-lengths",
            paramLabel = "N,N",
            description = "Sequence lengths (default: 128); with --texts or --data, the most tokens of a text.")
    @Nullable
    String lengths;

    @Option(
            names = "--precisions",
            paramLabel = "P,P",
            description = "fp32, fp16, bf16, w8a8, int8, int4, int4-tuned, int8-fp16-mixed or int4-rotated.")
    @Nullable
    String precisions;

    @Option(names = "--accuracy", description = "Compare each precision's outputs with fp32's.")
    boolean accuracy;

    @Option(
            names = "--warmup",
            paramLabel = "N",
            description = "Exactly N warm-up calls (default: until the JVM is steady).")
    @Nullable
    Integer warmup;

    @Option(
            names = "--iterations",
            paramLabel = "N",
            description = "Exactly N measured calls (default: until the median is known to 1%%).")
    @Nullable
    Integer iterations;

    @Option(names = "--warmup-for", paramLabel = "TIME", description = "The longest warm-up (default: 8s).")
    @Nullable
    String warmupCap;

    @Option(
            names = "--measure-for",
            paramLabel = "TIME",
            description = "The longest measurement, and the length of one under load (default: 5s).")
    @Nullable
    String measurementCap;

    @Option(
            names = "--target-precision",
            paramLabel = "PERCENT",
            description = "How closely to know the median (default: 1%%).")
    @Nullable
    String targetPrecision;

    @Option(
            names = "--queue-capacity",
            paramLabel = "N",
            description = "Requests that may wait in an open loop (default: 10000).")
    @Nullable
    Integer queueCapacity;

    @Option(
            names = "--callers",
            paramLabel = "N,N",
            description = "Concurrent callers: back to back, or serving --rate.")
    @Nullable
    String callers;

    @Option(
            names = "--rate",
            paramLabel = "PER_SECOND",
            description = "An open loop, with so many calls a second arriving at random.")
    @Nullable
    String rates;

    @Option(names = "--search", description = "Find the configuration with the highest rate inside --budget.")
    boolean search;

    @Mixin
    RunOptions options = new RunOptions();

    @Override
    public Integer call() {
        options.models.randomWeights |= models.isEmpty();
        List<Model> measured = options.modelsOf(models.isEmpty() ? List.of("minilm-l6") : models);
        Benchmark benchmark = Benchmark.of(options.named(measured).toArray(Model[]::new))
                .batchSizes(
                        batchSizes == null
                                ? usualBatchSizes(measured)
                                : Arguments.integers(batchSizes, "--batch-sizes"));
        if (measured.size() == 1 && !measured.getFirst().precisions().isEmpty()) {
            benchmark.precisions(measured.getFirst().precisions().toArray(Precision[]::new));
        }
        Optional.ofNullable(lengths)
                .ifPresent(list -> benchmark.sequenceLengths(Arguments.integers(list, "--seq-lengths")));
        Optional.ofNullable(precisions)
                .ifPresent(list -> benchmark.precisions(
                        Arguments.words(list).stream().map(Precision::of).toArray(Precision[]::new)));
        Optional.ofNullable(warmup).ifPresent(calls -> benchmark.warmup(calls));
        Optional.ofNullable(iterations).ifPresent(benchmark::iterations);
        Optional.ofNullable(warmupCap).ifPresent(time -> benchmark.warmUpFor(Arguments.duration(time, "--warmup-for")));
        Optional.ofNullable(measurementCap)
                .ifPresent(time -> benchmark.measureFor(Arguments.duration(time, "--measure-for")));

        Optional.ofNullable(targetPrecision)
                .ifPresent(text -> benchmark.targetPrecision(Arguments.fraction(text, "--target-precision")));
        Optional.ofNullable(queueCapacity).ifPresent(benchmark::queueCapacity);
        Optional.ofNullable(callers).ifPresent(list -> benchmark.callers(Arguments.integers(list, "--callers")));
        Optional.ofNullable(rates)
                .ifPresent(list -> benchmark.rates(Arguments.words(list).stream()
                        .mapToDouble(rate -> Arguments.number(rate, "--rate"))
                        .toArray()));
        if (accuracy) {
            benchmark.accuracy();
        }
        options.applyTo(benchmark);
        benchmark.validate();
        boolean worthResuming = options.resume != null || (!search && options.output.file != null);
        if (search && worthResuming) {
            throw new IllegalArgumentException("a search can't be resumed; leave out --resume");
        }
        ToIntFunction<Report> exitCode = measured.size() > 1 && !search ? ExitCodes::ofAChoice : ExitCodes::ofEachModel;
        return worthResuming
                ? options.finishSafely(benchmark, exitCode)
                : options.finish(search ? benchmark::search : benchmark::run, exitCode);
    }

    /** An ONNX file may have been exported for one batch size alone, and a server generates for one prompt at a time. */
    private static int[] usualBatchSizes(List<Model> models) {
        if (models.stream()
                .anyMatch(model -> model.server().isPresent() && model.axes().contains(Axis.GENERATION))) {
            return new int[] {1};
        }
        int[] fixed = models.stream()
                .flatMapToInt(
                        model -> model instanceof OnnxModel onnx ? onnx.fixedBatchSize().stream() : IntStream.empty())
                .limit(1)
                .toArray();
        return fixed.length > 0 ? fixed : new int[] {1, 8, 32};
    }
}
