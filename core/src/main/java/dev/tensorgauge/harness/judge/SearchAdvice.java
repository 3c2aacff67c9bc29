package dev.tensorgauge.harness.judge;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tensorgauge.harness.plan.Goals;
import dev.tensorgauge.harness.plan.Outcome;
import dev.tensorgauge.internal.Units;
import dev.tensorgauge.report.BudgetCheck;
import dev.tensorgauge.report.Result;
import dev.tensorgauge.report.Summary;
import dev.tensorgauge.run.Budget;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;

/** What a search's trials add up to. */
public final class SearchAdvice {
    private SearchAdvice() {}

    /** {@code winner} is counted among the trials. */
    public static Judgement of(List<Outcome> tried, int winner, Summary.Deployment deployment, Goals goals) {
        Result row = tried.get(winner).row();
        boolean severalModels =
                tried.stream().anyMatch(each -> !each.key().model().equals(row.model()));
        String variant = ((severalModels ? row.model() + " " : "") + row.variant()).strip();
        String verdict = "Highest rate within " + goals.budget() + ": " + Units.number(deployment.requestsPerSec())
                + " requests/s, with " + (variant.isEmpty() ? "" : variant + ", ") + deployment.callers()
                + (deployment.callers() == 1 ? " caller" : " callers") + " and batches of " + row.batchSize() + ".";
        Summary.Advice advice = new Summary.Advice(
                row.model(),
                row.precision(),
                null,
                requireNonNull(row.latencyMs()).mean(),
                verdict,
                List.of(),
                BudgetCheck.Outcome.MET,
                Judgement.notesOnRuntimes(row.model(), tried));
        return Judgement.of(
                tried,
                List.of(advice),
                deployment,
                new Summary.Choice(winner, verdict, losers(tried, row, requireNonNull(goals.budget()))),
                goals);
    }

    /** Each other candidate, by its trial of the highest rate that passed, or else by its first row. */
    private static List<Summary.Loser> losers(List<Outcome> tried, Result winner, Budget budget) {
        Function<Result, String> name = row -> (row.model() + " " + row.variant()).strip();
        ToDoubleFunction<Result> passedRate =
                row -> row.budget() != null && row.budget().outcome() == BudgetCheck.Outcome.MET
                        ? requireNonNull(requireNonNull(row.traffic()).offeredRate())
                        : 0;
        BinaryOperator<Integer> higher = BinaryOperator.maxBy(Comparator.comparingDouble(
                index -> passedRate.applyAsDouble(tried.get(index).row())));
        Map<String, Integer> best = new LinkedHashMap<>();
        for (int index = 0; index < tried.size(); index++) {
            best.merge(name.apply(tried.get(index).row()), index, higher);
        }
        best.remove(name.apply(winner));
        List<Summary.Loser> losers = new ArrayList<>();
        best.forEach((candidate, index) -> {
            Result row = tried.get(index).row();
            List<String> faults = budget.check(row).reasons().stream()
                    .filter(reason -> budget.latencyLimits()
                            .filter(any -> row.isOk() && budget.admitsAtBest(row))
                            .map(onTime -> !onTime.check(row).reasons().contains(reason))
                            .orElse(true))
                    .toList();
            losers.add(new Summary.Loser(
                    index,
                    candidate
                            + (faults.isEmpty()
                                    ? " was not shown to serve a higher rate within the budget"
                                    : ": " + String.join("; ", faults))
                            + "."));
        });
        return losers;
    }

    public static Judgement noneFits(List<Outcome> tried, Goals goals, Budget heldTo) {
        List<Result> rows = tried.stream().map(Outcome::row).toList();
        boolean undecided = rows.stream()
                .anyMatch(row -> row.budget() != null && row.budget().outcome() == BudgetCheck.Outcome.UNDECIDED);
        String closest = rows.stream()
                .filter(Result::isOk)
                .min(Comparator.comparingDouble(
                        row -> requireNonNullElse(heldTo.check(row).worstRatio(), Double.POSITIVE_INFINITY)))
                .map(row -> "; " + row.label() + " came closest"
                        + heldTo.check(row).reasons().stream()
                                .map(reason -> ": " + reason)
                                .findFirst()
                                .orElse(""))
                .orElse("");
        Summary.Advice advice = new Summary.Advice(
                rows.get(0).model(),
                null,
                null,
                null,
                "No configuration is shown to fit " + goals.budget() + closest + ".",
                List.of(),
                undecided ? BudgetCheck.Outcome.UNDECIDED : BudgetCheck.Outcome.BROKEN,
                Judgement.notesOnRuntimes(rows.get(0).model(), tried));
        return Judgement.of(tried, List.of(advice), null, null, goals);
    }
}
