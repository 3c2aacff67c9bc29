package dev.tensorgauge.profile;

import java.util.Arrays;
import java.util.EnumMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Compares a candidate's outputs with a reference's, one sample at a time, in constant memory and double precision.
 * A sample with a NaN or an infinity is counted apart and kept out of the figures. Thread-safe.
 */
public final class AccuracyMeter {
    private static final int NO_LABEL = -1;

    private AccuracySnapshot total = AccuracySnapshot.EMPTY;
    private long next;

    /** Adds a pair of vectors, such as embeddings. */
    public void add(float[] reference, float[] candidate) {
        add(null, reference, candidate);
    }

    public void add(double[] reference, double[] candidate) {
        record(null, reference, candidate, false, NO_LABEL);
    }

    /** Adds a pair of vectors, under the name by which it would be listed among the worst. */
    public void add(@Nullable String name, float[] reference, float[] candidate) {
        record(name, widen(reference), widen(candidate), false, NO_LABEL);
    }

    /** Adds a pair of logit vectors, which also gives KL divergence and top-1 agreement. */
    public void addLogits(float[] reference, float[] candidate) {
        record(null, widen(reference), widen(candidate), true, NO_LABEL);
    }

    /** Adds logits with the true class or next token, which also gives each side's accuracy and perplexity. */
    public void addLogits(float[] reference, float[] candidate, int label) {
        if (label < 0 || label >= reference.length) {
            throw new IllegalArgumentException(
                    "label is " + label + " for " + reference.length + " logits; use 0 to " + (reference.length - 1));
        }
        record(null, widen(reference), widen(candidate), true, label);
    }

    public synchronized AccuracySnapshot snapshot() {
        return total;
    }

    public synchronized void reset() {
        total = AccuracySnapshot.EMPTY;
        next = 0;
    }

    private void record(@Nullable String name, double[] reference, double[] candidate, boolean logits, int label) {
        if (reference.length != candidate.length || reference.length == 0) {
            throw new IllegalArgumentException("the reference has " + reference.length + " values and the candidate "
                    + candidate.length + "; give two outputs of the same length, 1 or more");
        }
        Map<AccuracySnapshot.Sum, Double> sums = new EnumMap<>(AccuracySnapshot.Sum.class);
        boolean finite = Arrays.stream(reference).allMatch(Double::isFinite)
                && Arrays.stream(candidate).allMatch(Double::isFinite);
        double maxError = finite ? compareVectors(reference, candidate, sums) : 0;
        if (finite && logits) {
            compareLogits(reference, candidate, label, sums);
        }
        // Squares of huge doubles overflow, and are then as useless as an infinite input.
        boolean usable = finite && sums.values().stream().allMatch(Double::isFinite);
        synchronized (this) {
            String id = name == null ? "#" + next : name;
            next++;
            total = total.merge(usable ? AccuracySnapshot.ofSample(id, sums, maxError) : AccuracySnapshot.NOT_FINITE);
        }
    }

    /** Fills in the sums that any two vectors have, and returns their largest difference. */
    private static double compareVectors(
            double[] reference, double[] candidate, Map<AccuracySnapshot.Sum, Double> sums) {
        double dot = 0;
        double signal = 0;
        double candidateSquares = 0;
        double noise = 0;
        double maxError = 0;
        for (int i = 0; i < reference.length; i++) {
            double error = candidate[i] - reference[i];
            dot += reference[i] * candidate[i];
            signal += reference[i] * reference[i];
            candidateSquares += candidate[i] * candidate[i];
            noise += error * error;
            maxError = Math.max(maxError, Math.abs(error));
        }
        // A zero vector has no direction: it matches only another zero vector.
        double cosine = maxError == 0 ? 1 : dot == 0 ? 0 : dot / Math.sqrt(signal) / Math.sqrt(candidateSquares);
        sums.put(AccuracySnapshot.Sum.SAMPLES, 1.0);
        sums.put(AccuracySnapshot.Sum.VALUES, (double) reference.length);
        sums.put(AccuracySnapshot.Sum.SIGNAL, signal);
        sums.put(AccuracySnapshot.Sum.SQUARED_ERROR, noise);
        sums.put(AccuracySnapshot.Sum.COSINE, Math.max(-1, Math.min(1, cosine)));
        return maxError;
    }

    private static void compareLogits(
            double[] reference, double[] candidate, int label, Map<AccuracySnapshot.Sum, Double> sums) {
        int referenceTop = argMax(reference);
        int candidateTop = argMax(candidate);
        double referenceNorm = logSumExp(reference, reference[referenceTop]);
        double candidateNorm = logSumExp(candidate, candidate[candidateTop]);
        double divergence = 0;
        for (int i = 0; i < reference.length; i++) {
            double logP = reference[i] - referenceNorm;
            divergence += Math.exp(logP) * (logP - (candidate[i] - candidateNorm));
        }
        sums.put(AccuracySnapshot.Sum.LOGIT_SAMPLES, 1.0);
        sums.put(AccuracySnapshot.Sum.DIVERGENCE, Math.max(0, divergence));
        sums.put(AccuracySnapshot.Sum.AGREEMENTS, referenceTop == candidateTop ? 1.0 : 0.0);
        if (label != NO_LABEL) {
            sums.put(AccuracySnapshot.Sum.LABELLED_SAMPLES, 1.0);
            sums.put(AccuracySnapshot.Sum.REFERENCE_CORRECT, referenceTop == label ? 1.0 : 0.0);
            sums.put(AccuracySnapshot.Sum.CANDIDATE_CORRECT, candidateTop == label ? 1.0 : 0.0);
            sums.put(AccuracySnapshot.Sum.REFERENCE_SURPRISE, referenceNorm - reference[label]);
            sums.put(AccuracySnapshot.Sum.CANDIDATE_SURPRISE, candidateNorm - candidate[label]);
        }
    }

    private static int argMax(double[] values) {
        int top = 0;
        for (int i = 1; i < values.length; i++) {
            top = values[i] > values[top] ? i : top;
        }
        return top;
    }

    private static double logSumExp(double[] logits, double largest) {
        double sum = 0;
        for (double logit : logits) {
            sum += Math.exp(logit - largest);
        }
        return largest + Math.log(sum);
    }

    private static double[] widen(float[] values) {
        double[] wide = new double[values.length];
        Arrays.setAll(wide, i -> values[i]);
        return wide;
    }
}
