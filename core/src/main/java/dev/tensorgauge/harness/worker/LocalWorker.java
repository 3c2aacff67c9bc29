package dev.tensorgauge.harness.worker;

import dev.tensorgauge.harness.measure.Context;
import dev.tensorgauge.harness.measure.Instance;
import dev.tensorgauge.harness.measure.Progress;
import dev.tensorgauge.harness.plan.Failure;
import dev.tensorgauge.model.Model;
import dev.tensorgauge.report.Environment;
import java.util.Optional;
import java.util.concurrent.Callable;

/** A worker in this JVM. A fork has one inside it too. */
final class LocalWorker implements Worker {
    private final Instance instance;
    private final HangGuard guard;

    LocalWorker(Callable<Model> model, Context context) {
        instance = new Instance(model, context);
        guard = new HangGuard(context);
    }

    @Override
    public <R> R call(Command<R> command, Progress progress) throws Failure {
        // A thread that was left behind, and has come to life again, has nobody to tell.
        Progress whileHeard = (phase, left) -> {
            if (!isLost()) {
                progress.report(phase, left);
            }
        };
        try {
            return guard.run(
                    () -> command.runOn(instance, whileHeard),
                    command instanceof Command.Load load && load.besideAnother());
        } catch (Failure failure) {
            throw failure;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw Failure.interrupted();
        } catch (Throwable thrown) {
            throw command.explain(thrown, instance);
        }
    }

    @Override
    public boolean isLost() {
        return guard.hasGivenUp();
    }

    @Override
    public Optional<Environment> environment() {
        return Optional.empty();
    }

    @Override
    public void close() {
        boolean interrupted = Thread.interrupted();
        try {
            if (!isLost()) {
                call(new Command.Close());
            }
        } catch (Failure failure) {
            System.getLogger(LocalWorker.class.getName())
                    .log(System.Logger.Level.WARNING, "closing a model failed", failure);
        } finally {
            guard.close(() -> new Command.Close().runOn(instance, Progress.NONE));
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
