package dev.tensorgauge.profile;

import dev.tensorgauge.internal.Json;
import dev.tensorgauge.internal.Require;
import dev.tensorgauge.internal.Units;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalDouble;
import java.util.StringJoiner;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What an {@link AccuracyMeter} has seen, immutable. A figure is empty until a sample gives it. */
public final class AccuracySnapshot {
    private static final int WORST_KEPT = 5;
    private static final Comparator<Sample> WORST_FIRST = Comparator.comparingDouble(Sample::cosineSimilarity)
            .thenComparing(Sample::name)
            .thenComparingDouble(Sample::maxError);

    static final AccuracySnapshot EMPTY = new AccuracySnapshot(new State(Map.of(), 0, List.of()));
    static final AccuracySnapshot NOT_FINITE =
            new AccuracySnapshot(new State(Map.of(Sum.NOT_FINITE, "1"), 0, List.of()));

    /** One of the samples that agreed least. An unnamed one is "#n", for the meter's nth from 0. */
    public record Sample(String name, double cosineSimilarity, double maxError) {}

    enum Sum {
        SAMPLES,
        NOT_FINITE,
        VALUES,
        SIGNAL,
        SQUARED_ERROR,
        COSINE,
        LOGIT_SAMPLES,
        DIVERGENCE,
        AGREEMENTS,
        LABELLED_SAMPLES,
        REFERENCE_CORRECT,
        CANDIDATE_CORRECT,
        REFERENCE_SURPRISE,
        CANDIDATE_SURPRISE
    }

    /** The stored form. Sums are decimal strings, which no JSON reader rounds. */
    record State(Map<Sum, String> sums, double maxError, List<Sample> worst) {}

    // Decimals add without rounding, so snapshots merge to the same bits in any order.
    private final Map<Sum, BigDecimal> sums = new EnumMap<>(Sum.class);
    private final double maxError;
    private final List<Sample> worst;

    private AccuracySnapshot(State state) {
        state.sums().forEach((sum, value) -> sums.put(sum, Require.decimal(value)));
        maxError = state.maxError();
        worst = List.copyOf(state.worst());
    }

    static AccuracySnapshot ofSample(String name, Map<Sum, Double> sums, double maxError) {
        Sample sample = new Sample(name, Objects.requireNonNull(sums.get(Sum.COSINE)), maxError);
        AccuracySnapshot snapshot = new AccuracySnapshot(new State(Map.of(), maxError, List.of(sample)));
        sums.forEach((sum, value) -> snapshot.sums.put(sum, new BigDecimal(value)));
        return snapshot;
    }

    /** Samples in the figures. */
    public long samples() {
        return sum(Sum.SAMPLES).longValue();
    }

    /** Samples left out for a NaN or an infinity. */
    public long nonFiniteSamples() {
        return sum(Sum.NOT_FINITE).longValue();
    }

    /** The mean squared error over all values. */
    public OptionalDouble mse() {
        return ratio(Sum.SQUARED_ERROR, Sum.VALUES, x -> x);
    }

    public OptionalDouble rmse() {
        return ratio(Sum.SQUARED_ERROR, Sum.VALUES, Math::sqrt);
    }

    /** The mean over samples. */
    public OptionalDouble cosineSimilarity() {
        return ratio(Sum.COSINE, Sum.SAMPLES, x -> x);
    }

    public OptionalDouble worstCosineSimilarity() {
        return worst.stream().mapToDouble(Sample::cosineSimilarity).min();
    }

    /** The mean cosine similarity times 100. */
    public OptionalDouble accuracyRetained() {
        return ratio(Sum.COSINE, Sum.SAMPLES, x -> 100 * x);
    }

    public OptionalDouble maxError() {
        return samples() == 0 ? OptionalDouble.empty() : OptionalDouble.of(maxError);
    }

    /** The reference's power over the error's, in decibels; infinite for no error. */
    public OptionalDouble snrDecibels() {
        return ratio(Sum.SQUARED_ERROR, Sum.SIGNAL, x -> -10 * Math.log10(x));
    }

    /** Up to five samples, lowest cosine first. */
    public List<Sample> worstSamples() {
        return worst;
    }

    /** The mean of KL(reference || candidate), in nats. */
    public OptionalDouble klDivergence() {
        return ratio(Sum.DIVERGENCE, Sum.LOGIT_SAMPLES, x -> x);
    }

    public OptionalDouble top1Agreement() {
        return ratio(Sum.AGREEMENTS, Sum.LOGIT_SAMPLES, x -> x);
    }

    public OptionalDouble referenceAccuracy() {
        return ratio(Sum.REFERENCE_CORRECT, Sum.LABELLED_SAMPLES, x -> x);
    }

    public OptionalDouble candidateAccuracy() {
        return ratio(Sum.CANDIDATE_CORRECT, Sum.LABELLED_SAMPLES, x -> x);
    }

    public OptionalDouble referencePerplexity() {
        return ratio(Sum.REFERENCE_SURPRISE, Sum.LABELLED_SAMPLES, Math::exp);
    }

    public OptionalDouble candidatePerplexity() {
        return ratio(Sum.CANDIDATE_SURPRISE, Sum.LABELLED_SAMPLES, Math::exp);
    }

    public AccuracySnapshot merge(AccuracySnapshot other) {
        List<Sample> bothWorst = Stream.concat(worst.stream(), other.worst.stream())
                .sorted(WORST_FIRST)
                .limit(WORST_KEPT)
                .toList();
        AccuracySnapshot both =
                new AccuracySnapshot(new State(Map.of(), Math.max(maxError, other.maxError), bothWorst));
        both.sums.putAll(sums);
        other.sums.forEach((sum, value) -> both.sums.merge(sum, value, BigDecimal::add));
        return both;
    }

    public String toJson() {
        return Json.writeVersioned(1, state());
    }

    public static AccuracySnapshot fromJson(String json) {
        return new AccuracySnapshot(Json.readVersioned(json, 1, State.class, "the accuracy snapshot"));
    }

    private State state() {
        Map<Sum, String> text = new EnumMap<>(Sum.class);
        sums.forEach((sum, value) -> text.put(sum, value.stripTrailingZeros().toPlainString()));
        return new State(text, maxError, worst);
    }

    private BigDecimal sum(Sum sum) {
        return sums.getOrDefault(sum, BigDecimal.ZERO);
    }

    private OptionalDouble ratio(Sum above, Sum below, DoubleUnaryOperator then) {
        return sum(below).signum() == 0
                ? OptionalDouble.empty()
                : OptionalDouble.of(then.applyAsDouble(
                        sum(above).divide(sum(below), MathContext.DECIMAL128).doubleValue()));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof AccuracySnapshot snapshot && state().equals(snapshot.state());
    }

    @Override
    public int hashCode() {
        return state().hashCode();
    }

    @Override
    public String toString() {
        StringJoiner text = new StringJoiner(", ").add(samples() + " samples");
        if (nonFiniteSamples() > 0) {
            text.add(nonFiniteSamples() + " more with NaN or infinity");
        }
        cosineSimilarity().ifPresent(value -> text.add(Units.format("cosine %.6f", value)));
        rmse().ifPresent(value -> text.add("RMSE " + Units.number(value)));
        maxError().ifPresent(value -> text.add("max error " + Units.number(value)));
        klDivergence().ifPresent(value -> text.add("KL " + Units.number(value)));
        top1Agreement().ifPresent(value -> text.add("top-1 agreement " + Units.percent(value)));
        candidateAccuracy()
                .ifPresent(value -> text.add("accuracy " + Units.percent(value) + " against "
                        + Units.percent(referenceAccuracy().orElseThrow())));
        return text.toString();
    }
}
