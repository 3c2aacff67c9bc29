package dev.tensorgauge.report;

import static java.util.Objects.requireNonNull;

import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A row against the user's budget.
 *
 * @param reasons each limit that was broken or could not be judged
 * @param worstRatio the figure that came off worst over its limit, so that 1.2 is 20% too much
 */
public record BudgetCheck(
        Outcome outcome, List<String> reasons, @Nullable Double worstRatio) {
    public BudgetCheck {
        requireNonNull(outcome);
        reasons = List.copyOf(reasons);
    }

    /** The check of several things that must all hold. */
    public static BudgetCheck worstOf(List<BudgetCheck> checks) {
        return new BudgetCheck(
                checks.stream()
                        .map(BudgetCheck::outcome)
                        .max(Comparator.naturalOrder())
                        .orElse(Outcome.UNDECIDED),
                checks.stream()
                        .flatMap(check -> check.reasons().stream())
                        .distinct()
                        .toList(),
                checks.stream()
                        .map(BudgetCheck::worstRatio)
                        .filter(Objects::nonNull)
                        .max(Double::compare)
                        .orElse(null));
    }

    /** In order from best to worst. */
    public enum Outcome {
        MET,
        UNDECIDED,
        BROKEN;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }
}
