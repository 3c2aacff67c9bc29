package dev.tensorgauge.harness.worker;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.tensorgauge.harness.measure.AccuracyPass;
import dev.tensorgauge.harness.measure.Instance;
import dev.tensorgauge.harness.measure.Progress;
import dev.tensorgauge.harness.measure.Turn;
import dev.tensorgauge.harness.plan.CallOutput;
import dev.tensorgauge.harness.plan.Candidate;
import dev.tensorgauge.harness.plan.Failure;
import dev.tensorgauge.harness.plan.Outcome;
import dev.tensorgauge.harness.plan.Plan;
import dev.tensorgauge.harness.plan.RowKey;
import dev.tensorgauge.model.Shape;
import dev.tensorgauge.model.Skill;
import dev.tensorgauge.model.Variant;
import dev.tensorgauge.quality.Answers;
import dev.tensorgauge.quality.Dataset;
import dev.tensorgauge.report.Accuracy;
import dev.tensorgauge.report.Breakdown;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All that a worker can be told. Commands and replies are plain data, and so mean the same in a fork. One that has
 * nothing to tell replies true.
 */
@JsonTypeInfo(use = JsonTypeInfo.Id.MINIMAL_CLASS)
public sealed interface Command<R> {
    R runOn(Instance instance, Progress progress) throws Exception;

    /** What it means that this threw. */
    default Failure explain(Throwable thrown, Instance instance) {
        return Failure.at(instance.shape(), thrown);
    }

    /** A command that asks for what a model may not have, which is then no fault of it. */
    sealed interface Inquiry<R> extends Command<R> {
        @Override
        default Failure explain(Throwable thrown, Instance instance) {
            return thrown instanceof UnsupportedOperationException
                    ? Failure.of(Failure.Kind.IMPOSSIBLE, String.valueOf(thrown.getMessage()))
                    : Failure.whileSettingUp("", thrown);
        }
    }

    /** Fills in a row's defaults, for a model that only the worker's JVM can build. */
    record Complete(Variant variant, Shape shape) implements Command<Complete.Completed> {
        /** {@code warnings} tell of any fallback on the way. */
        public record Completed(RowKey key, List<String> warnings) {}

        @Override
        public Completed runOn(Instance instance, Progress progress) throws Exception {
            Candidate candidate = Plan.complete(
                    instance.model(), variant, shape, instance.context().job());
            return new Completed(candidate.rows().get(0), candidate.warnings());
        }

        @Override
        public Failure explain(Throwable thrown, Instance instance) {
            return Failure.whileSettingUp("building the model failed: ", thrown);
        }
    }

    /** A load beside another may be waiting for that one to close, so it is given less time to stand idle. */
    record Load(Variant variant, boolean besideAnother) implements Command<Boolean> {
        @Override
        public Boolean runOn(Instance instance, Progress progress) throws Exception {
            instance.load(variant);
            return true;
        }

        @Override
        public Failure explain(Throwable thrown, Instance instance) {
            return Failure.whileSettingUp("loading failed: ", thrown);
        }
    }

    /** Prepares a row's callers and their inputs. */
    record Open(RowKey row) implements Command<Boolean> {
        @Override
        public Boolean runOn(Instance instance, Progress progress) throws Exception {
            instance.open(row);
            return true;
        }
    }

    /** Among other rows, it ends by waiting for its threads to go idle. */
    record WarmUp(boolean amongOthers) implements Command<WarmUp.Warm> {
        /** {@code processor} is where it last ran, for a fork that works on one thread alone. */
        public record Warm(Turn.Times times, @Nullable Integer processor) {}

        @Override
        public Warm runOn(Instance instance, Progress progress) throws Exception {
            boolean mayBePinned = amongOthers && instance.context().isFork();
            Turn.Times times = instance.session().warmUp(amongOthers, (phase, left) -> {
                if (mayBePinned) {
                    instance.pin().mark();
                }
                progress.report(phase, left);
            });
            return new Warm(times, instance.pin().processorIfAlone());
        }
    }

    /** Keeps the open row's calls to one processor. The reply says why it can't, and is otherwise empty. */
    record KeepTo(int processor) implements Command<String> {
        @Override
        public String runOn(Instance instance, Progress progress) throws InterruptedException {
            return requireNonNullElse(instance.pin().keepTo(processor), "");
        }
    }

    record Take(Turn turn) implements Command<Turn.Times> {
        @Override
        public Turn.Times runOn(Instance instance, Progress progress) throws Exception {
            return instance.session().take(turn, progress);
        }
    }

    /** Only {@code inDetail} has the breakdown, and the warnings about the shape of the row's own times. */
    record Finish(boolean inDetail) implements Command<Outcome.Measured> {
        @Override
        public Outcome.Measured runOn(Instance instance, Progress progress) throws Exception {
            return instance.session().finish(inDetail, !instance.model().profilesOnACopy());
        }
    }

    record ReadOutputs() implements Command<List<CallOutput>> {
        @Override
        public List<CallOutput> runOn(Instance instance, Progress progress) throws Exception {
            return instance.outputs();
        }
    }

    /** Replies with one breakdown, or none. */
    record BreakDown(Shape shape) implements Inquiry<List<Breakdown>> {
        @Override
        public List<Breakdown> runOn(Instance instance, Progress progress) throws Exception {
            return instance.breakdown(shape).stream().toList();
        }
    }

    /** Loads a variant and its fp32 by itself, and compares them. */
    record MeasureAccuracy(Variant variant, List<String> texts) implements Inquiry<Accuracy> {
        @Override
        public Accuracy runOn(Instance instance, Progress progress) throws Exception {
            return AccuracyPass.run(instance.model(), variant, texts, instance.context(), progress);
        }
    }

    record TellSkill(Shape shape) implements Inquiry<Skill> {
        @Override
        public Skill runOn(Instance instance, Progress progress) throws Exception {
            return instance.skill(shape);
        }
    }

    /** Answers a part of the labelled data, as calls of this shape would. */
    record Evaluate(Dataset part, Shape shape) implements Inquiry<Answers> {
        @Override
        public Answers runOn(Instance instance, Progress progress) throws Exception {
            return instance.answer(part, shape, progress);
        }
    }

    record CloseRow() implements Command<Boolean> {
        @Override
        public Boolean runOn(Instance instance, Progress progress) throws InterruptedException {
            instance.closeRow();
            return true;
        }
    }

    record Close() implements Command<Boolean> {
        @Override
        public Boolean runOn(Instance instance, Progress progress) throws InterruptedException {
            instance.close();
            return true;
        }

        @Override
        public Failure explain(Throwable thrown, Instance instance) {
            return Failure.whileSettingUp("", thrown);
        }
    }
}
