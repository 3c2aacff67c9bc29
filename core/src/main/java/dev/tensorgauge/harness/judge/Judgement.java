package dev.tensorgauge.harness.judge;

import dev.tensorgauge.harness.plan.Goals;
import dev.tensorgauge.harness.plan.Outcome;
import dev.tensorgauge.harness.plan.RowKey;
import dev.tensorgauge.report.BudgetCheck;
import dev.tensorgauge.report.Status;
import dev.tensorgauge.report.Summary;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A run's outcomes with their ratios, budgets and scores, and what they add up to.
 *
 * @param ciFail whether a budget was given and, for some model, no requested variant met it
 */
public record Judgement(List<Outcome> outcomes, Summary summary, boolean ciFail) {

    static Judgement of(
            List<Outcome> outcomes,
            List<Summary.Advice> advice,
            Summary.@Nullable Deployment deployment,
            Summary.@Nullable Choice choice,
            Goals goals) {
        ToIntFunction<Status> count = status -> (int)
                outcomes.stream().filter(each -> each.row().status() == status).count();
        Summary summary = new Summary(
                goals.profile(),
                Objects.toString(goals.budget(), null),
                count.applyAsInt(Status.OK),
                count.applyAsInt(Status.FAILED),
                count.applyAsInt(Status.SKIPPED),
                advice,
                deployment,
                choice);
        return new Judgement(
                withRelatives(MeasuredLimits.reconcile(outcomes), goals.threshold()),
                summary,
                advice.stream().anyMatch(each -> each.budget() != null && each.budget() != BudgetCheck.Outcome.MET));
    }

    /** The first row's model and variant are the reference. */
    private static List<Outcome> withRelatives(List<Outcome> outcomes, double threshold) {
        RowKey first = outcomes.get(0).key();
        Predicate<RowKey> isReference =
                key -> key.model().equals(first.model()) && key.variant().equals(first.variant());
        int[] referenceRows = IntStream.range(0, outcomes.size())
                .filter(row -> isReference.test(outcomes.get(row).key()))
                .toArray();
        return outcomes.stream()
                .map(outcome -> outcome.with(row -> row.relative = IntStream.of(referenceRows)
                        .filter(index -> !isReference.test(outcome.key())
                                && outcome.key()
                                        .isComparableWith(outcomes.get(index).key()))
                        .boxed()
                        .flatMap(index -> SpeedRatio.of(outcome, outcomes.get(index)).stream()
                                .map(ratio -> ratio.against(index, threshold)))
                        .findFirst()
                        .orElse(null)))
                .toList();
    }

    /** A precision that wins on one runtime may lose on another, so advice names those that it rests on. */
    static List<String> notesOnRuntimes(String model, Collection<Outcome> outcomes) {
        String runtimes = outcomes.stream()
                .filter(each -> each.key().model().equals(model))
                .flatMap(each -> Stream.ofNullable(each.row().compute()))
                .distinct()
                .collect(Collectors.joining(" and "));
        return runtimes.isEmpty()
                ? List.of()
                : List.of("This advice covers " + runtimes + " on this machine; other runtimes may differ.");
    }
}
