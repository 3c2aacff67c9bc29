package dev.tensorgauge.junit;

import dev.tensorgauge.report.ComparisonReport;
import org.assertj.core.api.AbstractAssert;
import org.opentest4j.TestAbortedException;

/** Assertions that have three outcomes. What can't be decided fails too, and either failure prints the evidence. */
public abstract class EvidenceAssert<S extends EvidenceAssert<S, A>, A> extends AbstractAssert<S, A> {
    private boolean aborts;

    EvidenceAssert(A actual, Class<S> self) {
        super(actual, self);
    }

    /** Makes what can't be decided abort the test, which then shows as skipped, with the evidence. */
    public S abortingIfInconclusive() {
        aborts = true;
        return myself;
    }

    final AssertionError refutation(String claim, Object evidence) {
        return failure("%s", "Expected " + claim + ".\n\n" + evidence);
    }

    final void inconclusive(String claim, Object evidence) {
        String message = "Inconclusive: could not show " + claim + ".\n\n" + evidence;
        if (aborts) {
            throw new TestAbortedException(message);
        }
        throw failure("%s", message);
    }

    final void requireNoRegression(ComparisonReport comparison) {
        String claim = "no regression against " + comparison.baseline();
        if (comparison.hasRegression()) {
            throw refutation(claim, comparison);
        } else if (comparison.isUndecided()) {
            inconclusive(claim, comparison);
        }
    }
}
