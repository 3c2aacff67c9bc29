package dev.tensorgauge.harness.plan;

import dev.tensorgauge.model.Model;
import dev.tensorgauge.model.Server;
import dev.tensorgauge.model.Shape;
import dev.tensorgauge.model.Variant;
import dev.tensorgauge.run.ForkOptions;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** All that a sweep, a suite or a search was asked for. */
public record Plan(List<Model> models, Axes axes, Job job, Goals goals, Conduct conduct) {
    /**
     * Every variant of every model, of which the first is the reference. Throws {@link IllegalArgumentException} for an
     * axis that no model has.
     */
    public List<Candidate> candidates() {
        return new Planner(this).candidates();
    }

    /** Throws {@link IllegalArgumentException} for the first row that its model can't run. */
    public List<Candidate> checkedCandidates() {
        List<Candidate> candidates = candidates();
        candidates.forEach(candidate -> candidate.rows().forEach(candidate::check));
        return candidates;
    }

    /** Why a model can't be measured in a fresh JVM, if it can't. */
    public Optional<String> obstacleToForking(Model model) {
        if (model.recipe().isEmpty()) {
            return Optional.of(cannotFork(model));
        }
        return conduct.hooks().equals(Hooks.NONE)
                ? Optional.empty()
                : Optional.of(
                        "a rule or clock of your own can't be sent to a fork; use the built-in ones, or no forks");
    }

    public static String cannotFork(Model model) {
        if (model.server().filter(Server::isCapped).isPresent()) {
            return model.name() + " has a cap, which forks can't share; leave out the forks";
        }
        return model.name()
                + " lives in this JVM alone and can't be forked; build it in a ModelFactory class and use Model.fromFactory";
    }

    /** Fills in what one side of a comparison left to its model, and refuses what the model can't do. */
    public static Candidate complete(Model model, Variant variant, Shape shape, Job job) {
        Goals none = new Goals(null, 0, List.of(), null, null, null, null, Map.of());
        Conduct here = new Conduct(Hooks.NONE, false, 0, ForkOptions.inherited(), null, null, null, List.of());
        Plan plan = new Plan(List.of(model), Axes.of(variant, shape), job, none, here);
        return plan.checkedCandidates().get(0);
    }
}
