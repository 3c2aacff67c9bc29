package dev.tensorgauge.harness.judge;

import dev.tensorgauge.harness.plan.CallOutput;
import dev.tensorgauge.report.Change;
import dev.tensorgauge.report.Verdict;
import dev.tensorgauge.stats.Interval;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Whether two sides gave the same results for the same inputs. */
public final class OutputCheck {
    private OutputCheck() {}

    /** The change's candidate is the largest difference, as a share of the largest number in the baseline's result. */
    public static Change of(
            String row,
            List<CallOutput> baseline,
            List<CallOutput> candidate,
            double tolerance,
            Consumer<String> warnings) {
        if (baseline.isEmpty() || baseline.size() != candidate.size()) {
            warnings.accept("the outputs could not be checked; have both sides return numbers, text, or arrays,"
                    + " collections or records of those, and not their input");
            return change(row, null, Verdict.MISSING);
        }
        double worst = IntStream.range(0, baseline.size())
                .mapToDouble(i -> difference(baseline.get(i), candidate.get(i)))
                .max()
                .orElseThrow();
        if (!Double.isFinite(worst)) {
            warnings.accept(
                    "the outputs at " + row + " differ in their size or their text, or in a NaN or an infinity");
            return change(row, null, Verdict.WORSE);
        }
        return change(row, worst, worst <= tolerance ? Verdict.SAME : Verdict.WORSE);
    }

    private static double difference(CallOutput expected, CallOutput actual) {
        if (!expected.text().equals(actual.text())
                || expected.numbers().size() != actual.numbers().size()) {
            return Double.POSITIVE_INFINITY;
        }
        double largest = 0;
        double worst = 0;
        for (int i = 0; i < expected.numbers().size(); i++) {
            double wanted = expected.numbers().get(i);
            double got = actual.numbers().get(i);
            largest = Double.isFinite(wanted) ? Math.max(largest, Math.abs(wanted)) : largest;
            worst = Double.compare(wanted, got) == 0 ? worst : Math.max(worst, Math.abs(got - wanted));
        }
        return worst == 0 ? 0 : worst / (largest == 0 ? worst : largest);
    }

    private static Change change(String row, @Nullable Double difference, Verdict verdict) {
        return new Change(
                row,
                Change.OUTPUTS,
                difference == null ? null : 0.0,
                difference,
                null,
                Interval.UNBOUNDED,
                verdict,
                null,
                List.of());
    }
}
