package dev.tensorgauge.junit;

import dev.tensorgauge.report.ComparisonReport;
import dev.tensorgauge.report.Verdict;

/** Assertions on a comparison. */
public final class ComparisonAssert extends EvidenceAssert<ComparisonAssert, ComparisonReport> {
    ComparisonAssert(ComparisonReport comparison) {
        super(comparison, ComparisonAssert.class);
    }

    /** Every figure is the same within the threshold, or better. */
    public ComparisonAssert hasNoRegression() {
        isNotNull();
        requireNoRegression(actual);
        return this;
    }

    /** There is no regression, and at least one row is faster by more than the threshold. */
    public ComparisonAssert isFaster() {
        if (hasNoRegression().actual.verdict() != Verdict.FASTER) {
            throw refutation(actual.candidate() + " to be faster than " + actual.baseline(), actual);
        }
        return this;
    }
}
