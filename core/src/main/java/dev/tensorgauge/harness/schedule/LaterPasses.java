package dev.tensorgauge.harness.schedule;

import dev.tensorgauge.harness.measure.Progress;
import dev.tensorgauge.harness.plan.Candidate;
import dev.tensorgauge.harness.plan.Failure;
import dev.tensorgauge.harness.plan.Outcome;
import dev.tensorgauge.harness.plan.Row;
import dev.tensorgauge.harness.worker.Command;
import dev.tensorgauge.harness.worker.Worker;
import dev.tensorgauge.model.Axis;
import dev.tensorgauge.model.Precision;
import dev.tensorgauge.quality.Scoring;
import dev.tensorgauge.report.Accuracy;
import dev.tensorgauge.report.Breakdown;
import dev.tensorgauge.report.Status;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Consumer;

/** What waits until all rows are measured, because it holds the weights twice. */
record LaterPasses(Run run, List<Candidate> candidates) {

    List<Outcome> withBreakdowns(List<Outcome> outcomes) {
        return amend(outcomes, this::breakdownOf);
    }

    /** Accuracy against fp32, and quality on the labelled data, where they were asked for. */
    List<Outcome> withScores(List<Outcome> outcomes) {
        Map<List<Object>, Consumer<Row>> accuracies = new HashMap<>();
        List<Outcome> compared = amend(outcomes, (examinee, outcome) -> accuracyOf(examinee, outcome, accuracies));
        Scoring scoring = run.plan.goals().scoring();
        return scoring == null ? compared : amend(compared, new QualityPass(run, candidates.get(0), scoring)::scored);
    }

    /** Puts each row that has figures through a pass, one candidate after another, and the reference first. */
    private List<Outcome> amend(List<Outcome> outcomes, BiFunction<Examinee, Outcome, Outcome> pass) {
        List<Outcome> amended = new ArrayList<>(outcomes);
        for (Candidate candidate : candidates) {
            try (Examinee examinee = new Examinee(run, candidate)) {
                amended.replaceAll(each ->
                        each.row().isOk() && candidate.rows().contains(each.key()) ? pass.apply(examinee, each) : each);
            }
        }
        return amended;
    }

    /** A row keeps its figures even if this fails. */
    private Outcome breakdownOf(Examinee examinee, Outcome outcome) {
        if (outcome.row().breakdown() != null || !examinee.candidate.model().profilesOnACopy()) {
            return outcome;
        }
        try {
            List<Breakdown> found =
                    examinee.ask(new Command.BreakDown(outcome.key().shape()), Progress.NONE);
            found.forEach(breakdown -> run.journal.amend(outcome.key(), "breakdown", breakdown));
            return outcome.with(row -> found.forEach(breakdown -> row.breakdown = breakdown));
        } catch (Failure failure) {
            return outcome.with(row -> row.warnings.add("time by op was not measured: " + failure.reason()));
        }
    }

    private Outcome accuracyOf(Examinee examinee, Outcome outcome, Map<List<Object>, Consumer<Row>> known) {
        if (outcome.row().accuracy() != null
                || run.plan.goals().accuracyTexts().isEmpty()
                || !examinee.candidate.model().axes().contains(Axis.PRECISION)) {
            return outcome;
        }
        // The thread count makes no difference to outputs.
        List<Object> outputs =
                List.of(outcome.key().model(), outcome.key().variant().withThreads(1));
        Outcome compared = outcome.with(known.computeIfAbsent(outputs, unseen -> measureAccuracy(examinee)));
        Optional.ofNullable(compared.row().accuracy())
                .ifPresent(accuracy -> run.journal.amend(outcome.key(), "accuracy", accuracy));
        return compared;
    }

    private Consumer<Row> measureAccuracy(Examinee examinee) {
        Candidate candidate = examinee.candidate;
        List<Precision> precisions = candidate.model().precisions();
        if (!precisions.isEmpty() && !precisions.contains(Precision.FP32)) {
            return row -> row.warnings.add("accuracy was not measured: the model has no fp32 to compare with");
        }
        try (Worker worker = examinee.start()) {
            Accuracy accuracy = worker.call(
                    new Command.MeasureAccuracy(
                            candidate.variant(), run.plan.goals().accuracyTexts()),
                    examinee.progress());
            return row -> row.accuracy = accuracy;
        } catch (Failure failure) {
            return without("accuracy", failure);
        }
    }

    /** A row keeps its other figures, unless the model itself went wrong. */
    static Consumer<Row> without(String figure, Failure failure) {
        if (failure.isBadInput() || failure.status() == Status.SKIPPED) {
            return row -> row.warnings.add(figure + " was not measured: " + failure.reason());
        }
        return row -> {
            row.status = Status.FAILED;
            row.reason = "the " + figure + " pass failed: " + failure.reason();
        };
    }
}
