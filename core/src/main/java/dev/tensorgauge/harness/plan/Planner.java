package dev.tensorgauge.harness.plan;

import static java.util.Objects.requireNonNullElse;

import dev.tensorgauge.internal.Jvm;
import dev.tensorgauge.internal.PrecisionMenu;
import dev.tensorgauge.model.Axis;
import dev.tensorgauge.model.Model;
import dev.tensorgauge.model.Precision;
import dev.tensorgauge.model.Shape;
import dev.tensorgauge.model.Task;
import dev.tensorgauge.model.Variant;
import dev.tensorgauge.run.ForkOptions;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/** Crosses a plan's axes into candidates. An axis applies to the models that have it. */
final class Planner {
    private static final int MOST_VARIANTS = 10_000;

    // Below this a JVM could not even start, and its measured peak makes the clearer verdict.
    private static final long LEAST_USEFUL_RSS = 128L << 20;

    private final Plan plan;
    private final Axes axes;
    private final Goals goals;

    Planner(Plan plan) {
        this.plan = plan;
        axes = plan.axes();
        goals = plan.goals();
    }

    List<Candidate> candidates() {
        requireAxes();
        List<Candidate> candidates = new ArrayList<>();
        for (Model model : plan.models()) {
            try {
                candidates.addAll(candidatesOf(model));
            } catch (RuntimeException refusal) {
                if (plan.models().size() == 1) {
                    throw refusal;
                }
                List<RowKey> row = List.of(
                        new RowKey(model.name(), Variant.DEFAULT, axes.shapes().get(0), null));
                Candidate.Forking none = new Candidate.Forking(0, plan.conduct().forkOptions(), null);
                candidates.add(new Candidate(model, Variant.DEFAULT, row, plan.job(), none, List.of(), false, refusal));
            }
        }
        return candidates;
    }

    private void requireAxes() {
        require(Axis.BACKEND, !axes.backends().isEmpty(), "has no backends to choose from; leave them out");
        require(
                Axis.PRECISION,
                !goals.isSuite() && !axes.precisions().isEmpty(),
                "has no precisions to sweep; leave them out, or give one model for each with Model.ofPrecisions");
        require(
                Axis.THREADS,
                !axes.threads().isEmpty(),
                "has no thread count to set; to call it from several threads, use callers");
        require(Axis.PARAMETERS, !axes.parameters().isEmpty(), "takes no parameters; make it with Model.ofParameters");
        require(
                Axis.GENERATION,
                axes.newTokens() > 0,
                "does not generate tokens here; leave that out to time one forward pass, or generate with a decoder's safetensors checkpoint or Model.ofStreaming");
        require(Axis.TEXTS, !plan.job().texts().isEmpty(), "takes no texts; use a checkpoint or Model.ofTexts");
        require(
                Axis.PRECISION,
                !goals.isSuite() && !goals.accuracyTexts().isEmpty(),
                "has no precisions whose accuracy could be compared; "
                        + (goals.scoring() == null
                                ? "use AccuracyMeter on its outputs"
                                : "limit its score on the data with quality>"));
        if (plan.conduct().hooks().measurementRule() != null && !axes.loads().isEmpty()) {
            throw new IllegalArgumentException(
                    "a rule of your own can't end a run under load; use iterations or measureFor");
        }
    }

    private void require(Axis axis, boolean asked, String otherwise) {
        if (asked && plan.models().stream().noneMatch(model -> mayHave(model, axis))) {
            throw new IllegalArgumentException(
                    plan.models().get(0).name() + (plan.models().size() > 1 ? ", like the others, " : " ") + otherwise);
        }
    }

    /** A model that can't be read is refused by itself, when its turn comes. */
    private static boolean mayHave(Model model, Axis axis) {
        try {
            return model.axes().contains(axis);
        } catch (RuntimeException unreadable) {
            return true;
        }
    }

    private List<Candidate> candidatesOf(Model model) {
        boolean lacksTexts = !plan.job().texts().isEmpty() && !model.axes().contains(Axis.TEXTS);
        Job job = lacksTexts ? plan.job().withoutTexts() : plan.job();
        Map<Variant, List<String>> warnings = new LinkedHashMap<>();
        for (Variant asked : variantsOf(model)) {
            List<String> own = warnings.computeIfAbsent(model.complete(asked), unseen -> new ArrayList<>());
            own.addAll(model.fallbacks(asked));
            if (lacksTexts) {
                own.add("this model takes no texts, so it ran on inputs of its own");
            }
            if (limitsTheOtherAccuracy()) {
                own.add(
                        "accuracy> limits the agreement with fp32, and not the accuracy on the labels; for that, use quality>");
            }
        }
        boolean addsBaseline = goals.isSuite()
                && !axes.precisions().contains(Precision.FP32)
                && precisionsOf(model).size() > 1;
        List<Candidate> candidates = new ArrayList<>();
        warnings.forEach((variant, own) -> {
            boolean added = addsBaseline && Precision.FP32.equals(variant.precision());
            candidates.add(new Candidate(
                    model, variant, rowsOf(model, variant, job), job, forkingOf(model, added), own, added, null));
        });
        return candidates;
    }

    private boolean limitsTheOtherAccuracy() {
        return goals.scoring() != null
                && goals.scoring().data().task() == Task.CLASSIFICATION
                && goals.budget() != null
                && goals.budget().figures().contains("accuracy");
    }

    private List<Variant> variantsOf(Model model) {
        Set<Axis> own = model.axes();
        List<Variant> variants = List.of(Variant.DEFAULT);
        variants = cross(variants, own.contains(Axis.BACKEND), axes.backends(), Variant::withBackend);
        variants = cross(variants, own.contains(Axis.PRECISION), precisionsOf(model), Variant::withPrecision);
        variants = cross(variants, own.contains(Axis.THREADS), axes.threads(), Variant::withThreads);
        for (Map.Entry<String, List<String>> parameter : axes.parameters().entrySet()) {
            variants = cross(
                    variants,
                    own.contains(Axis.PARAMETERS),
                    parameter.getValue(),
                    (variant, value) -> variant.withParameter(parameter.getKey(), value));
        }
        return variants;
    }

    private static <T> List<Variant> cross(
            List<Variant> variants, boolean applies, List<T> axis, BiFunction<Variant, T, Variant> with) {
        if (!applies || axis.isEmpty()) {
            return variants;
        }
        if ((long) variants.size() * axis.size() > MOST_VARIANTS) {
            throw new IllegalArgumentException(
                    "the axes make over " + MOST_VARIANTS + " variants of one model; give fewer values");
        }
        return variants.stream()
                .flatMap(variant -> axis.stream().map(value -> with.apply(variant, value)))
                .toList();
    }

    /** A model that has only some precisions runs those, unless it is alone and others were asked of it by name. */
    private List<Precision> precisionsOf(Model model) {
        List<Precision> own = model.precisions();
        if (goals.isSuite()) {
            Stream<Precision> baseline =
                    own.isEmpty() || own.contains(Precision.FP32) ? Stream.of(Precision.FP32) : Stream.of();
            boolean followsProfile =
                    own.isEmpty() || (PrecisionMenu.isMenu(model) && own.containsAll(axes.precisions()));
            return Stream.concat(baseline, (followsProfile ? axes.precisions() : own).stream())
                    .distinct()
                    .toList();
        }
        if (own.isEmpty() || plan.models().size() == 1) {
            return axes.precisions();
        }
        List<Precision> both = axes.precisions().stream().filter(own::contains).toList();
        return both.isEmpty() ? own : both;
    }

    private List<RowKey> rowsOf(Model model, Variant variant, Job job) {
        boolean dropsLength = !model.takesSequenceLength()
                && (goals.isSuite() || plan.models().size() > 1);
        boolean generates = axes.newTokens() > 0 && model.axes().contains(Axis.GENERATION);
        List<RowKey> rows = new ArrayList<>();
        for (Shape given : axes.shapes()) {
            Shape asked = dropsLength ? Shape.of(given.batchSize()) : given;
            asked = generates ? asked.generating(axes.newTokens()) : asked;
            RowKey row = new RowKey(
                    model.name(), variant, job.replays() ? forReplay(model, asked) : model.complete(asked), null);
            rows.addAll(
                    axes.loads().isEmpty()
                            ? List.of(row)
                            : axes.loads().stream().map(row::under).toList());
        }
        return rows;
    }

    /** The texts give the length, but a server still needs to be told how much to generate. */
    private static Shape forReplay(Model model, Shape asked) {
        int tokens = model.server().isPresent() ? model.complete(asked).newTokens() : 0;
        return tokens > 0 ? asked.generating(tokens) : asked;
    }

    /** Under a limit on RSS, a fork sizes its heap as it would in a container of that size, unless the user has. */
    private Candidate.Forking forkingOf(Model model, boolean isAddedBaseline) {
        OptionalLong rss =
                goals.budget() == null ? OptionalLong.empty() : goals.budget().rssBytes();
        Optional<String> obstacle = plan.obstacleToForking(model);
        boolean memoryMatters =
                (goals.isSuite() || rss.isPresent()) && model.server().isEmpty();
        int count = requireNonNullElse(plan.conduct().forks(), memoryMatters && obstacle.isEmpty() ? 1 : 0);
        if (count > 0 && obstacle.isPresent()) {
            throw new IllegalArgumentException(obstacle.get());
        }
        ForkOptions options = plan.conduct().forkOptions();
        boolean sizedByUser = Stream.concat(
                        options.flags().stream(), options.inheritsFlags() ? Jvm.flags().stream() : Stream.empty())
                .anyMatch(flag -> flag.matches("-Xm[sx].*"));
        return count == 0 || sizedByUser || isAddedBaseline || rss.orElse(0) < LEAST_USEFUL_RSS
                ? new Candidate.Forking(count, options, null)
                : new Candidate.Forking(
                        count,
                        options.plusFlags("-Xmx" + rss.getAsLong() * 3 / 4 / 1024 + "k"),
                        "it does not fit in the heap that the limit on RSS leaves room for");
    }
}
