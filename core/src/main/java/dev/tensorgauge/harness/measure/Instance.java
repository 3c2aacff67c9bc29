package dev.tensorgauge.harness.measure;

import static java.util.Objects.requireNonNull;

import dev.tensorgauge.harness.plan.CallOutput;
import dev.tensorgauge.harness.plan.RowKey;
import dev.tensorgauge.model.Evaluator;
import dev.tensorgauge.model.LoadedModel;
import dev.tensorgauge.model.Model;
import dev.tensorgauge.model.OpTime;
import dev.tensorgauge.model.Predictor;
import dev.tensorgauge.model.Shape;
import dev.tensorgauge.model.Skill;
import dev.tensorgauge.model.Variant;
import dev.tensorgauge.profile.LoadProfile;
import dev.tensorgauge.profile.LoadTimes;
import dev.tensorgauge.profile.Span;
import dev.tensorgauge.quality.Answers;
import dev.tensorgauge.quality.Dataset;
import dev.tensorgauge.quality.Evaluation;
import dev.tensorgauge.report.Breakdown;
import dev.tensorgauge.run.Texts;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** What a worker holds between commands: a model, at most one loaded variant of it, and at most one open row. */
public final class Instance {
    private final Callable<Model> builder;
    private final Context context;
    private final ProcessorPin pin = new ProcessorPin();
    private @Nullable Model model;
    private @Nullable LoadedModel loaded;
    private @Nullable LoadTimes loadTimes;
    private @Nullable Callers callers;
    private @Nullable RowSession session;
    private @Nullable RowKey key;
    private boolean stillInUse;

    /** The model is built by the first command that needs it, and so under the worker's guard. */
    public Instance(Callable<Model> builder, Context context) {
        this.builder = builder;
        this.context = context;
    }

    public Model model() throws Exception {
        if (model == null) {
            model = builder.call();
        }
        return model;
    }

    public Context context() {
        return context;
    }

    public ProcessorPin pin() {
        return pin;
    }

    public void load(Variant variant) throws Exception {
        Model source = model();
        LoadProfile profile = new LoadProfile(context.clock());
        try (Span ignored = profile.phase(LoadProfile.OTHER)) {
            loaded = source.load(variant, profile);
        }
        loadTimes = profile.snapshot();
    }

    public void open(RowKey row) throws Exception {
        key = row;
        callers = new Callers(requireNonNull(loaded), model().server().orElse(null), row, context);
        session = new RowSession(loaded, requireNonNull(loadTimes), row, callers, context);
    }

    public RowSession session() {
        return requireNonNull(session);
    }

    /** Of the row that was opened last. */
    public Shape shape() {
        return requireNonNull(key).shape();
    }

    /** For a model that profiles on a copy, once every row has been measured; empty if it has none to give. */
    public Optional<Breakdown> breakdown(Shape shape) throws Exception {
        try (Caller<?> caller = Caller.open(requireNonNull(loaded), shape, context, 0, false)) {
            List<OpTime> ops = BreakdownPass.run(caller, context.pulse());
            return ops.isEmpty() ? Optional.empty() : Optional.of(BreakdownPass.summarize(ops, null, null));
        }
    }

    public Skill skill(Shape shape) throws Exception {
        try (Predictor predictor = requireNonNull(loaded).predictor(shape)) {
            return predictor.skill();
        }
    }

    public Answers answer(Dataset data, Shape shape, Progress progress) throws Exception {
        Evaluation.Watcher watcher = context.watcher("evaluating", progress);
        try (Predictor predictor = requireNonNull(loaded).predictor(shape)) {
            return Evaluation.run(predictor, data, watcher);
        }
    }

    /** The results of its calls; or if those can't be read, what its evaluator makes of a few texts. */
    public List<CallOutput> outputs() throws Exception {
        List<CallOutput> outputs = new ArrayList<>(session().outputs());
        if (outputs.isEmpty()) {
            try (Evaluator evaluator = requireNonNull(loaded).evaluator()) {
                for (String text : evaluator.ownInputs().isPresent()
                        ? List.of("0")
                        : Texts.builtIn().subList(0, 4)) {
                    OutputReader.read(evaluator.evaluate(text)).ifPresent(outputs::add);
                }
            } catch (UnsupportedOperationException none) {
                return List.of();
            }
        }
        return outputs;
    }

    public void closeRow() throws InterruptedException {
        Callers closing = callers;
        callers = null;
        session = null;
        if (closing != null) {
            stillInUse |= !closing.close();
        }
        pin.release();
    }

    public void close() throws InterruptedException {
        try {
            closeRow();
        } finally {
            if (loaded != null && !stillInUse) {
                loaded.close();
            }
            loaded = null;
        }
    }
}
