package dev.tensorgauge.harness.schedule;

import static java.util.Objects.requireNonNull;

import dev.tensorgauge.harness.measure.Progress;
import dev.tensorgauge.harness.plan.Candidate;
import dev.tensorgauge.harness.plan.Failure;
import dev.tensorgauge.harness.plan.Outcome;
import dev.tensorgauge.harness.worker.Command;
import dev.tensorgauge.internal.Json;
import dev.tensorgauge.model.Shape;
import dev.tensorgauge.model.Skill;
import dev.tensorgauge.model.Task;
import dev.tensorgauge.profile.NanoClock;
import dev.tensorgauge.quality.Answers;
import dev.tensorgauge.quality.Dataset;
import dev.tensorgauge.quality.Scoring;
import dev.tensorgauge.report.Quality;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Scores each variant on the labelled data, once its rows are timed. The data goes to it in parts, whose answers the
 * journal keeps, so a resumed run asks only for the rest. Scoring stays in this JVM, where the user's own metrics are.
 */
final class QualityPass {
    private final Run run;
    private final Candidate reference;
    private final Scoring scoring;
    private final Map<String, Finding> findings = new HashMap<>();
    private final List<Finding> ofReference = new ArrayList<>();

    /** A variant's score from calls of one shape, or why it has none. */
    private record Finding(
            Scoring.@Nullable Score score,
            Shape shape,
            @Nullable Failure failure) {}

    QualityPass(Run run, Candidate reference, Scoring scoring) {
        this.run = run;
        this.reference = reference;
        this.scoring = scoring;
    }

    /** The reference's rows must come first. */
    Outcome scored(Examinee examinee, Outcome outcome) {
        Shape shape = outcome.key().shape();
        // Threads and load make no difference to answers, but a sequence length cuts the texts.
        String subject = Json.write(
                List.of(outcome.key().model(), outcome.key().variant().withThreads(1), cutOf(shape)));
        Finding own = findings.computeIfAbsent(subject, unseen -> find(examinee, shape, subject));
        if (reference.rows().contains(outcome.key())) {
            ofReference.add(own);
        }
        if (own.score() == null) {
            return outcome.with(LaterPasses.without("quality", requireNonNull(own.failure())));
        }
        Scoring.Score toMatch = ofReference.stream()
                .filter(each -> cutOf(each.shape()) == cutOf(shape) || cutOf(each.shape()) == 0 || cutOf(shape) == 0)
                .findFirst()
                .map(Finding::score)
                .orElse(null);
        Quality quality = own.score()
                .against(
                        toMatch,
                        own.shape().batchSize() == shape.batchSize()
                                ? List.of()
                                : List.of("Quality is measured once, with the settings of batch size "
                                        + own.shape().batchSize() + "."));
        run.journal.amend(outcome.key(), "quality", quality);
        List<String> warnings = own.score().warnings();
        return outcome.with(row -> {
            row.quality = quality;
            row.warnings.addAll(warnings);
        });
    }

    /** 0 leaves it to the model. */
    private static int cutOf(Shape shape) {
        return shape.hasSequenceLength() ? shape.sequenceLength() : 0;
    }

    private Finding find(Examinee examinee, Shape shape, String subject) {
        try {
            return new Finding(scoring.score(answerAll(examinee, shape, subject)), shape, null);
        } catch (Failure failure) {
            return new Finding(null, shape, failure);
        } catch (IllegalArgumentException unscorable) {
            return new Finding(null, shape, Failure.whileSettingUp("", unscorable));
        }
    }

    private Answers answerAll(Examinee examinee, Shape shape, String subject) throws Failure {
        boolean searches = scoring.data().task() == Task.RETRIEVAL
                && skillOf(examinee, shape).kind() == Skill.Kind.EMBEDDER;
        List<Dataset> parts = scoring.data().parts(searches);
        Answers all = null;
        for (int index = 0; index < parts.size(); index++) {
            String name = subject + " " + index;
            Answers answers = run.journal.earlierAnswers(name).orElse(null);
            if (answers == null) {
                answers = examinee.ask(
                        new Command.Evaluate(parts.get(index), shape), progress(examinee, parts.size() - index - 1));
                run.journal.recordAnswers(name, answers);
            }
            all = all == null ? answers : all.plus(answers, searches);
        }
        return requireNonNull(all);
    }

    /** The parts to come are taken to last as long as the one that begins now. */
    private Progress progress(Examinee examinee, int partsToCome) {
        NanoClock clock = run.plan.conduct().hooks().clock();
        long began = clock.nanoTime();
        return (phase, left) ->
                examinee.progress().report(phase, left + partsToCome * (clock.nanoTime() - began + left));
    }

    private static Skill skillOf(Examinee examinee, Shape shape) throws Failure {
        Optional<Skill> known = examinee.candidate.model().skill();
        return known.isPresent() ? known.get() : examinee.ask(new Command.TellSkill(shape), Progress.NONE);
    }
}
