package dev.tensorgauge.harness.measure;

import static dev.tensorgauge.internal.Optionals.boxed;

import dev.tensorgauge.model.Evaluator;
import dev.tensorgauge.model.LoadedModel;
import dev.tensorgauge.model.Model;
import dev.tensorgauge.model.Precision;
import dev.tensorgauge.model.Variant;
import dev.tensorgauge.profile.AccuracyMeter;
import dev.tensorgauge.profile.AccuracySnapshot;
import dev.tensorgauge.profile.LoadProfile;
import dev.tensorgauge.quality.Evaluation;
import dev.tensorgauge.report.Accuracy;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Compares a variant with the same model at fp32, on the same texts. */
public final class AccuracyPass {
    private static final int NEIGHBOURS = 3;

    // Neighbours take time in the square of the count.
    private static final int MOST_EMBEDDINGS = 1000;

    private static final int BATCH = 8;

    private final AccuracyMeter meter = new AccuracyMeter();
    private final AccuracyMeter batched = new AccuracyMeter();
    private final List<float[]> referenceEmbeddings = new ArrayList<>();
    private final List<float[]> candidateEmbeddings = new ArrayList<>();

    private AccuracyPass() {}

    public static Accuracy run(Model model, Variant variant, List<String> given, Context context, Progress progress)
            throws Exception {
        Evaluation.Watcher watcher = context.watcher("accuracy of", progress);
        boolean isBaseline = Precision.FP32.equals(variant.precision());
        try (LoadedModel candidateModel = model.load(variant, LoadProfile.off());
                Evaluator candidate = candidateModel.evaluator();
                LoadedModel referenceModel =
                        isBaseline ? null : model.load(variant.withPrecision(Precision.FP32), LoadProfile.off());
                Evaluator reference = referenceModel == null ? null : referenceModel.evaluator()) {
            AccuracyPass pass = new AccuracyPass();
            OptionalInt own = candidate.ownInputs();
            List<String> texts = own.isEmpty()
                    ? given
                    : IntStream.range(0, own.getAsInt())
                            .mapToObj(String::valueOf)
                            .toList();
            for (int from = 0; from < texts.size(); from += BATCH) {
                List<String> batch = texts.subList(from, Math.min(texts.size(), from + BATCH));
                List<Evaluator.Embedding> together = candidate.evaluateTogether(batch);
                for (int i = 0; i < batch.size(); i++) {
                    Evaluator.Output output = candidate.evaluate(batch.get(i));
                    Evaluator.Output expected = reference == null ? output : reference.evaluate(batch.get(i));
                    pass.add(expected, output);
                    if (!together.isEmpty() && expected instanceof Evaluator.Embedding alone) {
                        pass.batched.add(alone.values(), together.get(i).values());
                    }
                    watcher.done((from + i + 1.0) / texts.size());
                }
            }
            return pass.accuracy(candidate);
        }
    }

    private void add(Evaluator.Output reference, Evaluator.Output candidate) {
        if (reference instanceof Evaluator.Embedding expected && candidate instanceof Evaluator.Embedding actual) {
            meter.add(expected.values(), actual.values());
            if (referenceEmbeddings.size() < MOST_EMBEDDINGS) {
                referenceEmbeddings.add(expected.values().clone());
                candidateEmbeddings.add(actual.values().clone());
            }
        } else if (reference instanceof Evaluator.Logits expected
                && candidate instanceof Evaluator.Logits actual
                && expected.positions().length == actual.positions().length) {
            for (int position = 0; position < expected.positions().length; position++) {
                if (position < expected.nextTokens().length) {
                    meter.addLogits(
                            expected.positions()[position],
                            actual.positions()[position],
                            expected.nextTokens()[position]);
                } else {
                    meter.addLogits(expected.positions()[position], actual.positions()[position]);
                }
            }
        } else {
            throw new IllegalStateException(
                    "the two precisions gave outputs of different kinds or lengths for one text");
        }
    }

    private Accuracy accuracy(Evaluator evaluator) {
        AccuracySnapshot seen = meter.snapshot();
        Double cosine = boxed(seen.cosineSimilarity());
        Double batchedCosine = boxed(batched.snapshot().cosineSimilarity());
        long nonFinite = Math.max(seen.nonFiniteSamples(), batched.snapshot().nonFiniteSamples());
        Double perplexity = boxed(seen.candidatePerplexity());
        Double ratio = perplexity == null
                ? null
                : perplexity / seen.referencePerplexity().orElseThrow();
        Double loss = null;
        if (evaluator.givesLoss() && ratio != null) {
            loss = ratio - 1;
        } else if (evaluator.givesLoss() && cosine != null) {
            loss = 1 - seen.top1Agreement().orElse(Math.min(cosine, Objects.requireNonNullElse(batchedCosine, cosine)));
        }
        String caveat = evaluator.caveat().orElse(null);
        if (nonFinite > 0) {
            // Figures from the samples that happened to survive must not earn a score or pass a budget.
            loss = null;
            caveat = nonFinite
                    + " outputs held NaN or infinity and are left out of the accuracy figures; don't ship this precision";
        }
        return new Accuracy(
                boxed(seen.mse()),
                boxed(seen.rmse()),
                cosine,
                boxed(seen.worstCosineSimilarity()),
                batchedCosine,
                boxed(seen.maxError()),
                boxed(seen.accuracyRetained()),
                seen.samples(),
                nonFinite,
                nonFinite > 0 ? null : neighbourOverlap(),
                boxed(seen.klDivergence()),
                boxed(seen.top1Agreement()),
                perplexity,
                ratio,
                loss,
                caveat);
    }

    private @Nullable Double neighbourOverlap() {
        int count = referenceEmbeddings.size();
        // With all other texts as its neighbours, a text could never lose one.
        int neighbours = Math.min(NEIGHBOURS, (count - 1) / 2);
        if (neighbours < 1) {
            return null;
        }
        long kept = 0;
        for (int text = 0; text < count; text++) {
            kept += nearest(referenceEmbeddings, text, neighbours).stream()
                    .filter(nearest(candidateEmbeddings, text, neighbours)::contains)
                    .count();
        }
        return (double) kept / ((long) count * neighbours);
    }

    private static List<Integer> nearest(List<float[]> embeddings, int text, int count) {
        double[] closeness = embeddings.stream()
                .mapToDouble(other -> dot(embeddings.get(text), other) / Math.sqrt(dot(other, other)))
                .toArray();
        return IntStream.range(0, embeddings.size())
                .filter(other -> other != text)
                .boxed()
                .sorted(Comparator.comparingDouble(other -> -closeness[other]))
                .limit(count)
                .toList();
    }

    private static double dot(float[] a, float[] b) {
        double sum = 0;
        for (int i = 0; i < a.length; i++) {
            sum += (double) a[i] * b[i];
        }
        return sum;
    }
}
