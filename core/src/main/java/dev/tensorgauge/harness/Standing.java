package dev.tensorgauge.harness;

import dev.tensorgauge.internal.Units;
import dev.tensorgauge.model.Variant;
import dev.tensorgauge.report.Accuracy;
import dev.tensorgauge.report.BudgetCheck;
import dev.tensorgauge.report.Memory;
import dev.tensorgauge.report.Recommendation;
import dev.tensorgauge.report.Result;
import dev.tensorgauge.report.Status;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One variant over the workloads that its model could run.
 *
 * @param meanMs its mean latency over the workloads that all variants finished; null if there are none
 * @param score its mean score over the same
 */
record Standing(
        Variant variant,
        List<Result> rows,
        @Nullable Double meanMs,
        @Nullable Double score,
        boolean failed,
        @Nullable BudgetCheck budget) {
    /** Speeds closer than this can't be told apart in separate runs, so neither variant is called the faster. */
    static final double SAME_SPEED = 1.10;

    static List<Standing> of(List<Result> modelRows) {
        Map<Variant, List<Result>> byVariant = modelRows.stream()
                .collect(Collectors.groupingBy(Result::variant, LinkedHashMap::new, Collectors.toList()));
        Set<String> runnable = workloads(modelRows);
        Set<String> shared = new HashSet<>(runnable);
        byVariant.values().stream()
                .map(Standing::workloads)
                .filter(own -> !own.isEmpty())
                .forEach(shared::retainAll);
        List<Standing> standings = new ArrayList<>();
        byVariant.forEach((variant, rows) -> {
            List<Result> comparable = rows.stream()
                    .filter(row -> row.isOk() && shared.contains(row.workload()))
                    .toList();
            OptionalDouble mean = comparable.stream()
                    .mapToDouble(row -> Objects.requireNonNull(row.latencyMs()).mean())
                    .average();
            OptionalDouble score = comparable.stream()
                    .map(Result::recommendation)
                    .filter(Objects::nonNull)
                    .mapToInt(Recommendation::score)
                    .average();
            // A shape that no variant can take says nothing against this one; one that time ran out for is still owed.
            List<BudgetCheck> checks = rows.stream()
                    .filter(row -> row.status() != Status.SKIPPED
                            || runnable.contains(row.workload())
                            || Deadline.REASON.equals(row.reason())
                            || Row.OVER_MEMORY_LIMIT.equals(row.reason()))
                    .map(Result::budget)
                    .filter(Objects::nonNull)
                    .toList();
            boolean budgeted = rows.stream().anyMatch(row -> row.budget() != null);
            standings.add(new Standing(
                    variant,
                    rows.stream().filter(Result::isOk).toList(),
                    mean.isPresent() ? mean.getAsDouble() : null,
                    score.isPresent() ? score.getAsDouble() : null,
                    rows.stream().anyMatch(row -> row.status() == Status.FAILED),
                    budgeted ? BudgetCheck.worstOf(checks) : null));
        });
        return standings;
    }

    private static Set<String> workloads(List<Result> rows) {
        return rows.stream().filter(Result::isOk).map(Result::workload).collect(Collectors.toSet());
    }

    boolean fits() {
        return !rows.isEmpty() && !failed && (budget == null || budget.outcome() == BudgetCheck.Outcome.MET);
    }

    @Nullable
    Long bytes() {
        return rows.stream()
                .map(Result::memory)
                .filter(Objects::nonNull)
                .map(Memory::weightsBytes)
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
    }

    @Nullable
    Double loss() {
        return rows.stream()
                .map(Result::accuracy)
                .filter(Objects::nonNull)
                .map(Accuracy::loss)
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
    }

    /**
     * Whether this is no worse in speed, size and accuracy, and better in one. Unknown accuracy beats no other
     * precision.
     */
    boolean beats(Standing other) {
        boolean samePrecision = Objects.equals(variant.precision(), other.variant.precision());
        Double loss = loss();
        Double otherLoss = other.loss();
        if (meanMs == null || other.meanMs == null || (!samePrecision && (loss == null || otherLoss == null))) {
            return false;
        }
        long bytes = Objects.requireNonNullElse(bytes(), 0L);
        long otherBytes = Objects.requireNonNullElse(other.bytes(), 0L);
        // Perplexity that fell by chance is no gain over fp32.
        double lossGap = loss == null || otherLoss == null ? 0 : Math.max(0, loss) - Math.max(0, otherLoss);
        return meanMs <= other.meanMs
                && bytes <= otherBytes
                && lossGap <= 0
                && (meanMs < other.meanMs || bytes < otherBytes || lossGap < 0);
    }

    String figures() {
        Long bytes = bytes();
        Double loss = loss();

        return Stream.of(
                        meanMs == null ? null : "mean " + Units.millis(meanMs),
                        bytes == null ? null : Units.bytes((double) bytes),
                        loss == null ? null : Units.format("accuracy loss %.2f%%", 100 * loss),
                        score == null ? null : Units.format("score %.0f", score))
                .filter(Objects::nonNull)
                .collect(Collectors.joining(", "));
    }
}
