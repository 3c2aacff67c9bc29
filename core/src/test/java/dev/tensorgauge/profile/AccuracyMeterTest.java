package dev.tensorgauge.profile;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;

import java.util.List;
import java.util.OptionalDouble;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class AccuracyMeterTest {
    private final AccuracyMeter meter = new AccuracyMeter();

    @Test
    void vectorFiguresByArithmetic() {
        meter.add(new float[] {3, 4}, new float[] {3, 4});
        meter.add("turned", new float[] {3, 4}, new float[] {4, 3});
        AccuracySnapshot seen = meter.snapshot();
        assertThat(Stream.of(
                                seen.mse(),
                                seen.rmse(),
                                seen.cosineSimilarity(),
                                seen.worstCosineSimilarity(),
                                seen.maxError(),
                                seen.accuracyRetained(),
                                seen.snrDecibels())
                        .mapToDouble(OptionalDouble::orElseThrow)
                        .toArray())
                .containsExactly(
                        new double[] {0.5, Math.sqrt(0.5), 0.98, 0.96, 1, 98, 10 * Math.log10(25)}, within(1e-12));
        assertThat(seen.worstSamples())
                .extracting(AccuracySnapshot.Sample::name)
                .containsExactly("turned", "#0");
        assertThat(seen.klDivergence()).isEmpty();
    }

    @Test
    void logitFiguresAsScipyGivesThem() {
        meter.addLogits(new float[] {1002, 1000.5f, 999}, new float[] {1, 1.5f, -0.5f}, 0);
        AccuracySnapshot seen = meter.snapshot();
        assertThat(Stream.of(
                                seen.klDivergence(),
                                seen.referencePerplexity(),
                                seen.candidatePerplexity(),
                                seen.top1Agreement(),
                                seen.referenceAccuracy(),
                                seen.candidateAccuracy())
                        .mapToDouble(OptionalDouble::orElseThrow)
                        .toArray())
                .containsExactly(
                        new double[] {0.40439597879872907, 1.2729172285162937, 2.8718514308485577, 0, 1, 0},
                        within(1e-10));
    }

    @Test
    void nothingIsClaimedOfNoSamplesOrBadOnes() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> meter.add(new float[2], new float[3]))
                .withMessageContainingAll("2", "3");
        meter.add(new float[] {1}, new float[] {Float.NaN});
        assertThat(meter.snapshot().cosineSimilarity()).isEmpty();
        assertThat(meter.snapshot().maxError()).isEmpty();
        assertThat(meter.snapshot()).hasToString("0 samples, 1 more with NaN or infinity");
        meter.reset();
        assertThat(meter.snapshot().nonFiniteSamples()).isZero();
    }

    @Test
    void snapshotsMergeExactlyInAnyOrder() {
        Random random = new Random(8);
        List<AccuracyMeter> parts = List.of(new AccuracyMeter(), new AccuracyMeter(), new AccuracyMeter());
        for (int i = 0; i < 300; i++) {
            float[] reference = {random.nextFloat() * 1e9f, random.nextFloat()};
            float[] candidate = {random.nextFloat(), random.nextFloat() * 1e-9f};
            meter.add("sample " + i, reference, candidate);
            parts.get(random.nextInt(3)).add("sample " + i, reference, candidate);
        }
        assertThat(parts.stream()
                        .map(part -> AccuracySnapshot.fromJson(part.snapshot().toJson()))
                        .reduce((a, b) -> b.merge(a)))
                .hasValue(meter.snapshot());
    }
}
