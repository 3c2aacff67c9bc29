package dev.tensorgauge.report;

import dev.tensorgauge.internal.Require;
import dev.tensorgauge.internal.Units;
import dev.tensorgauge.model.InputSource;
import dev.tensorgauge.model.Precision;
import dev.tensorgauge.model.Replay;
import dev.tensorgauge.model.Shape;
import dev.tensorgauge.model.Variant;
import dev.tensorgauge.profile.EngineProfile;
import dev.tensorgauge.profile.GenerateTimes;
import dev.tensorgauge.profile.LatencyStats;
import dev.tensorgauge.profile.LoadTimes;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One row of a report: a model's variant at one shape. Figures are null unless the status is ok.
 *
 * @param reason why the row failed or was skipped
 * @param prepareMs readying the model for this shape, which is in neither its load nor its first call
 * @param firstCallMs the first call at this shape, which is part of the warm-up if there was one
 * @param tokensPerSec prompt and generated tokens together
 * @param distribution every measured call, where {@code samples} may have been thinned
 * @param parameters the user's own settings, which are part of the variant
 * @param relative null on the reference's own rows, and where the reference has no such row
 * @param quality null unless the run had labelled data
 * @param serving null unless it generates, is served by another process, or ran under load
 * @param doubts why its times may not be those of the real work; they then decide no budget and no comparison
 */
public record Result(
        String model,
        Status status,
        @Nullable String reason,
        @Nullable String backend,
        @Nullable String compute,
        @Nullable Integer threads,
        @Nullable String precision,
        int batchSize,
        @Nullable Integer sequenceLength,
        @Nullable Integer newTokens,
        @Nullable Long iterations,
        @Nullable Latency latencyMs,
        @Nullable Double prepareMs,
        @Nullable Double firstCallMs,
        @Nullable Double throughputSamplesPerSec,
        @Nullable Double tokensPerSec,
        @Nullable Confidence confidence,
        @Nullable LoadTimes load,
        @Nullable GenerateTimes generate,
        @Nullable Memory memory,
        @Nullable DeviceUse device,
        @Nullable Accuracy accuracy,
        @Nullable Recommendation recommendation,
        @Nullable BudgetCheck budget,
        @Nullable TrafficStats traffic,
        @Nullable Replay replay,
        @Nullable Breakdown breakdown,
        @Nullable Tail tail,
        List<String> warnings,
        @Nullable Warmup warmup,
        @Nullable Samples samples,
        @Nullable LatencyStats distribution,
        Map<String, String> parameters,
        @Nullable Relative relative,
        @Nullable Quality quality,
        List<InputSource> inputs,
        List<String> doubts,
        @Nullable Serving serving) {
    public Result {
        Objects.requireNonNull(model);
        Objects.requireNonNull(status);
        // What variant() and shape() would refuse is refused when a file is read, and not halfway through writing
        // another.
        Stream.of(threads, batchSize, sequenceLength, newTokens)
                .filter(Objects::nonNull)
                .forEach(count -> Require.atLeast(1, count, "a row's thread count, batch size or length"));
        Optional.ofNullable(precision).ifPresent(Precision::of);
        warnings = warnings == null ? List.of() : List.copyOf(warnings);
        inputs = inputs == null ? List.of() : List.copyOf(inputs);
        doubts = doubts == null ? List.of() : List.copyOf(doubts);
        parameters = Require.parameters(parameters);
    }

    /** A row with no parameters, no quality, and nothing to be compared with. */
    @SuppressWarnings("TooManyParameters")
    public Result(
            String model,
            Status status,
            @Nullable String reason,
            @Nullable String backend,
            @Nullable String compute,
            @Nullable Integer threads,
            @Nullable String precision,
            int batchSize,
            @Nullable Integer sequenceLength,
            @Nullable Integer newTokens,
            @Nullable Long iterations,
            @Nullable Latency latencyMs,
            @Nullable Double prepareMs,
            @Nullable Double firstCallMs,
            @Nullable Double throughputSamplesPerSec,
            @Nullable Double tokensPerSec,
            @Nullable Confidence confidence,
            @Nullable LoadTimes load,
            @Nullable GenerateTimes generate,
            @Nullable Memory memory,
            @Nullable DeviceUse device,
            @Nullable Accuracy accuracy,
            @Nullable Recommendation recommendation,
            @Nullable BudgetCheck budget,
            @Nullable TrafficStats traffic,
            @Nullable Replay replay,
            @Nullable Breakdown breakdown,
            @Nullable Tail tail,
            List<String> warnings,
            @Nullable Warmup warmup,
            @Nullable Samples samples,
            @Nullable LatencyStats distribution) {
        this(
                model,
                status,
                reason,
                backend,
                compute,
                threads,
                precision,
                batchSize,
                sequenceLength,
                newTokens,
                iterations,
                latencyMs,
                prepareMs,
                firstCallMs,
                throughputSamplesPerSec,
                tokensPerSec,
                confidence,
                load,
                generate,
                memory,
                device,
                accuracy,
                recommendation,
                budget,
                traffic,
                replay,
                breakdown,
                tail,
                warnings,
                warmup,
                samples,
                distribution,
                Map.of(),
                null,
                null,
                List.of(),
                List.of(),
                null);
    }

    public boolean isOk() {
        return status == Status.OK;
    }

    public Variant variant() {
        return new Variant(backend, precision == null ? null : Precision.of(precision), threads, parameters);
    }

    public Shape shape() {
        Shape shape = sequenceLength == null ? Shape.of(batchSize) : Shape.of(batchSize, sequenceLength);
        return newTokens == null ? shape : shape.generating(newTokens);
    }

    /** The shape, with the load that it ran under. */
    public String workload() {
        if (traffic == null) {
            return shape().toString();
        }
        return shape() + " c" + traffic.callers()
                + (traffic.offeredRate() == null ? "" : " @" + Units.exact(traffic.offeredRate()) + "/s");
    }

    /** What tells this row from the others, such as "minilm-l6 cpu fp32 2 threads 8x128". */
    public String label() {
        return (model + " " + variant()).strip() + " " + workload();
    }

    /** Any percentile of latency: exact if every sample was kept, and otherwise within 0.1%. */
    public OptionalDouble percentileMs(double percentile) {
        return samples == null || distribution == null
                ? OptionalDouble.empty()
                : OptionalDouble.of(samples.percentileMs(percentile, distribution));
    }

    public Optional<EngineProfile> engineProfile() {
        boolean broken = budget != null && budget.outcome() == BudgetCheck.Outcome.BROKEN;
        return Optional.ofNullable(load).map(times -> new EngineProfile(compute, times, generate, broken));
    }

    @Override
    public String toString() {
        return label() + ": " + (latencyMs == null ? status + ", " + reason : "p50 " + Units.millis(latencyMs.p50()));
    }
}
