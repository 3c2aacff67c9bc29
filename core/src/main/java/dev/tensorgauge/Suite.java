package dev.tensorgauge;

import dev.tensorgauge.harness.plan.Goals;
import dev.tensorgauge.harness.plan.Pacing;
import dev.tensorgauge.harness.plan.Plan;
import dev.tensorgauge.harness.schedule.Sweep;
import dev.tensorgauge.internal.Require;
import dev.tensorgauge.model.Model;
import dev.tensorgauge.model.Shape;
import dev.tensorgauge.quality.Scoring;
import dev.tensorgauge.report.Report;
import dev.tensorgauge.run.Budget;
import dev.tensorgauge.run.SuiteProfile;
import dev.tensorgauge.run.Texts;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Says which precision of each model to ship: it measures a profile's precisions beside fp32, each in a fresh JVM,
 * compares their accuracy, or with labelled data their quality, and scores them. A model that has precisions of its own runs those, and one that has none
 * runs as it is.
 */
public final class Suite extends RunBuilder<Suite> {
    private final List<Model> models;
    private SuiteProfile profile = SuiteProfile.STANDARD;
    private @Nullable Long sizeTargetBytes;

    private Suite(List<? extends Model> models) {
        Require.atLeast(1, models.size(), "the count of models");
        Set<String> names = new HashSet<>();
        for (Model model : models) {
            if (!names.add(model.name())) {
                throw new IllegalArgumentException(
                        "two models are called " + model.name() + "; give each once, under a name of its own");
            }
        }
        this.models = List.copyOf(models);
    }

    public static Suite of(Model... models) {
        return of(List.of(models));
    }

    public static Suite of(List<? extends Model> models) {
        return new Suite(models);
    }

    @Override
    Suite self() {
        return this;
    }

    public Suite profile(SuiteProfile profile) {
        this.profile = Objects.requireNonNull(profile);
        return this;
    }

    /** The size of weights that earns a score's 30 points for size; by default a third of fp32's. */
    public Suite sizeTarget(long bytes) {
        sizeTargetBytes = (long) Require.positive((double) bytes, "the size target");
        return this;
    }

    @Override
    public Report run() {
        Budget own = profile.budget();
        Budget all = budget == null ? own : own == null ? budget : budget.and(own);
        // A budget on a percentile could never pass on fewer calls than it needs.
        int iterations =
                (int) Math.min(Integer.MAX_VALUE, Math.max(profile.iterations(), all == null ? 1 : all.callsNeeded()));
        Scoring scoring = scoring(models, all);
        boolean comparesOutputs = scoring == null || (all != null && all.limitsAccuracy());
        // Labelled examples have lengths of their own, and cutting them would change their score.
        List<Shape> shapes = scoring == null
                ? profile.shapes()
                : profile.shapes().stream()
                        .map(shape -> Shape.of(shape.batchSize()))
                        .distinct()
                        .toList();
        List<String> accuracyTexts = !comparesOutputs
                ? List.of()
                : !texts.isEmpty() ? texts : profile.largeTextSet() ? Texts.builtInLarge() : Texts.builtIn();
        return Sweep.run(new Plan(
                models,
                axes(profile.precisions(), shapes, List.of()),
                job(Pacing.counted(null, profile.warmup(), iterations), List.of(), scoring, false),
                new Goals(
                        all,
                        speedThreshold(),
                        accuracyTexts,
                        textSource,
                        scoring,
                        profile.name(),
                        sizeTargetBytes,
                        pricesOf(models)),
                conduct(null, null)));
    }
}
