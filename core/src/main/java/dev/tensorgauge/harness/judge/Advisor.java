package dev.tensorgauge.harness.judge;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tensorgauge.harness.plan.Candidate;
import dev.tensorgauge.harness.plan.Failure;
import dev.tensorgauge.harness.plan.Goals;
import dev.tensorgauge.harness.plan.Outcome;
import dev.tensorgauge.harness.plan.RowKey;
import dev.tensorgauge.model.Precision;
import dev.tensorgauge.report.BudgetCheck;
import dev.tensorgauge.report.Summary;
import dev.tensorgauge.run.Budget;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns a sweep's outcomes into budget checks, scores, a verdict for each model, and one choice among all. */
public final class Advisor {
    private final List<Candidate> candidates;
    private final Goals goals;
    private final Map<RowKey, Outcome> outcomes = new LinkedHashMap<>();

    /** In a suite, each model's best variant, which alone stands for that model in the choice. */
    private final Set<RowKey> bestOfTheirModels = new HashSet<>();

    private Advisor(List<Candidate> candidates, List<Outcome> measured, Goals goals) {
        this.candidates = candidates;
        this.goals = goals;
        measured.forEach(outcome -> outcomes.put(outcome.key(), judge(outcome, measured)));
    }

    public static Judgement advise(List<Candidate> candidates, List<Outcome> measured, Goals goals) {
        Advisor advisor = new Advisor(candidates, measured, goals);
        List<Summary.Advice> advice = candidates.stream()
                .collect(Collectors.groupingBy(each -> each.model().name(), LinkedHashMap::new, Collectors.toList()))
                .values()
                .stream()
                .map(advisor::adviseOn)
                .toList();
        return Judgement.of(List.copyOf(advisor.outcomes.values()), advice, null, advisor.choose(), goals);
    }

    /** Adds the budget's check, and what follows from the budget and the prices. */
    public static Outcome heldTo(@Nullable Budget budget, Outcome outcome, Goals goals) {
        return outcome.with(row -> {
            row.budget = budget == null ? null : check(budget, outcome);
            row.serving = ServiceFigures.of(outcome.row(), goals);
        });
    }

    /** A row that its fork had no room for breaks a budget, though it was skipped. */
    private static BudgetCheck check(Budget budget, Outcome outcome) {
        return outcome.endedBy(Failure.Kind.OVER_CHOSEN_HEAP)
                ? new BudgetCheck(
                        BudgetCheck.Outcome.BROKEN,
                        List.of(requireNonNull(outcome.row().reason())),
                        null)
                : budget.check(outcome.row());
    }

    private Outcome judge(Outcome outcome, List<Outcome> all) {
        Outcome checked = heldTo(goals.budget(), outcome, goals);
        return goals.isSuite() && checked.row().isOk()
                ? checked.with(row -> row.recommendation =
                        Scorer.score(checked.row(), fp32BytesOf(checked.key().model(), all), goals))
                : checked;
    }

    private static @Nullable Long fp32BytesOf(String model, List<Outcome> all) {
        return all.stream()
                .map(Outcome::row)
                .filter(row -> row.model().equals(model)
                        && Precision.FP32.equals(row.variant().precision()))
                .flatMap(row -> Stream.ofNullable(row.memory()))
                .flatMap(memory -> Stream.ofNullable(memory.weightsBytes()))
                .findFirst()
                .orElse(null);
    }

    private Summary.Advice adviseOn(List<Candidate> variants) {
        List<Standing> standings = Standing.of(variants, outcomes, Integer.MAX_VALUE);
        Ranking ranking = new Ranking(standings, goals);
        List<Standing> requested = standings.stream()
                .filter(standing -> !standing.candidate().isAddedBaseline())
                .toList();
        BudgetCheck.Outcome outcome = goals.budget() == null
                ? null
                : requested.stream()
                        .flatMap(standing -> Stream.ofNullable(standing.budget()))
                        .map(BudgetCheck::outcome)
                        .min(Comparator.naturalOrder())
                        .orElse(BudgetCheck.Outcome.UNDECIDED);
        List<Standing> fitting = outcome != null && outcome != BudgetCheck.Outcome.MET
                ? List.of()
                : standings.stream().filter(Standing::fits).toList();
        Optional<Standing> best = ranking.pick(withTheTopScore(fitting));
        best.ifPresent(standing -> bestOfTheirModels.addAll(standing.candidate().rows()));
        String verdict = best.map(standing -> goals.isSuite()
                        ? "Best" + (outcome == null ? "" : " within " + goals.budget()) + ": " + standing.described()
                                + "."
                        : ranking.reason(standing, fitting))
                .orElseGet(() -> outcome == null
                        ? "No variant ran without a failure"
                                + (standings.stream().anyMatch(Standing::isInDoubt)
                                        ? ", or a doubt of its times."
                                        : ".")
                        : noneFits(requested, outcome));
        String model = variants.get(0).model().name();
        List<String> notes = new ArrayList<>(ranking.speedNotes());
        notes.addAll(Judgement.notesOnRuntimes(model, outcomes.values()));
        return new Summary.Advice(
                model,
                best.map(standing -> standing.candidate().variant().precision())
                        .map(Precision::name)
                        .orElse(null),
                best.map(Standing::score).orElse(null),
                best.map(Standing::meanMs).orElse(null),
                verdict,
                ranking.frontier().stream().map(Standing::name).toList(),
                outcome,
                notes);
    }

    /** Outside a suite nothing has a score, and so all of them do. */
    private static List<Standing> withTheTopScore(List<Standing> standings) {
        ToDoubleFunction<Standing> score = standing -> requireNonNullElse(standing.score(), 0.0);
        double top = standings.stream().mapToDouble(score).max().orElse(0);
        return standings.stream()
                .filter(standing -> score.applyAsDouble(standing) == top)
                .toList();
    }

    private String noneFits(List<Standing> requested, BudgetCheck.Outcome outcome) {
        String opening =
                (outcome == BudgetCheck.Outcome.BROKEN ? "None fits " : "None is shown to fit ") + goals.budget();
        return requested.stream()
                .filter(standing ->
                        standing.budget() != null && standing.budget().outcome() == outcome)
                .min(Comparator.comparingDouble(standing ->
                        requireNonNullElse(requireNonNull(standing.budget()).worstRatio(), Double.POSITIVE_INFINITY)))
                .map(closest -> opening + (requested.size() > 1 ? "; " + closest.name() + " came closest: " : ": ")
                        + String.join("; ", requireNonNull(closest.budget()).reasons()) + ".")
                .orElse(opening + ".");
    }

    /** Among the candidates at the first shape and load: the reference's, unless none that ran there fits. */
    private Summary.@Nullable Choice choose() {
        List<Standing> all = Standing.of(candidates, outcomes, 1);
        Predicate<Standing> isEligible =
                each -> each.fits() && (!goals.isSuite() || bestOfTheirModels.contains(rowOf(each)));
        return all.stream()
                .map(anchor -> all.stream()
                        .filter(each -> rowOf(each).isComparableWith(rowOf(anchor)))
                        .toList())
                .filter(alike -> alike.stream().anyMatch(isEligible))
                .findFirst()
                .map(alike ->
                        chooseAmong(alike, alike.stream().filter(isEligible).toList(), all))
                .orElse(null);
    }

    private Summary.Choice chooseAmong(List<Standing> alike, List<Standing> eligible, List<Standing> all) {
        Ranking ranking = new Ranking(alike, goals);
        Standing picked = ranking.pick(eligible).orElseThrow();
        String reason = goals.isSuite() && eligible.size() == 1
                ? "Best: " + picked.described() + "."
                : (goals.isSuite() ? "Each model stands with its best variant. " : "")
                        + ranking.reason(picked, eligible);
        List<String> atOtherShapes = all.stream()
                .filter(each -> each.hasRun() && !alike.contains(each))
                .map(Standing::name)
                .toList();
        Function<Standing, String> whyLost = loser -> {
            if (!loser.fits()) {
                return loser.whyUnfit();
            }
            if (!alike.contains(loser)) {
                return " ran at another shape";
            }
            return eligible.contains(loser)
                    ? ranking.whyBehind(loser, picked)
                    : " is not the best variant of its model";
        };
        List<RowKey> rows = List.copyOf(outcomes.keySet());
        return new Summary.Choice(
                rows.indexOf(rowOf(picked)),
                atOtherShapes.isEmpty()
                        ? reason
                        : reason + " Not compared, since the shape differs: " + String.join(", ", atOtherShapes) + ".",
                all.stream()
                        .filter(each -> !rowOf(each).equals(rowOf(picked)))
                        .map(loser -> new Summary.Loser(
                                rows.indexOf(rowOf(loser)), loser.name() + whyLost.apply(loser) + "."))
                        .toList());
    }

    private static RowKey rowOf(Standing standing) {
        return standing.outcomes().get(0).key();
    }
}
