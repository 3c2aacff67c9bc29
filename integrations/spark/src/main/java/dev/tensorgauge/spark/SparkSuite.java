package dev.tensorgauge.spark;

import dev.tensorgauge.Benchmark;
import dev.tensorgauge.Suite;
import dev.tensorgauge.internal.Json;
import dev.tensorgauge.model.LoadedModel;
import dev.tensorgauge.model.Model;
import dev.tensorgauge.model.ModelRecipe;
import dev.tensorgauge.model.Variant;
import dev.tensorgauge.profile.LoadProfile;
import dev.tensorgauge.report.Report;
import dev.tensorgauge.run.BenchmarkException;
import java.io.Serializable;
import java.util.List;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.java.JavaSparkContext;

/**
 * Spreads a suite's models over executors, one at a time on each.
 *
 * <pre>{@code
 * List<SparkSuite.Placed> reports = SparkSuite.run(context, models, suite -> suite.profile(SuiteProfile.QUICK));
 * }</pre>
 *
 * <p>All precisions of a model run on one executor, so its verdict holds. Executors may differ, so each model keeps a
 * report of its own, with that executor's environment.
 */
public final class SparkSuite {
    /** An executor with several cores is given several tasks, which would disturb each other. */
    private static final Object ONE_AT_A_TIME = new Object();

    private SparkSuite() {}

    /** Sets up each model's suite, on its executor. */
    @FunctionalInterface
    public interface Setup extends Serializable {
        void apply(Suite suite);
    }

    /** A model's report, with where it ran. Executors that share a host can disturb each other. */
    public record Placed(String model, String executor, String host, Report report) {}

    private record Sent(String model, String recipe) implements Serializable {}

    private record Returned(String model, String executor, String host, String report) implements Serializable {}

    /**
     * Returns the reports in the order of the models. One that fails gives a report of failed rows, and the rest go on.
     *
     * @param models each with a recipe, as a checkpoint or {@link Model#fromFactory} has, and any files on every executor
     */
    public static List<Placed> run(JavaSparkContext context, List<? extends Model> models, Setup setup) {
        setup.apply(Suite.of(models));
        List<Sent> sent = models.stream()
                .map(
                        model -> new Sent(
                                model.name(),
                                Json.write(
                                        model.recipe()
                                                .orElseThrow(
                                                        () -> new IllegalArgumentException(
                                                                model.name()
                                                                        + " lives in this JVM alone; build it in a ModelFactory class and use Model.fromFactory")))))
                .toList();
        return context.parallelize(sent, sent.size()).map(model -> runHere(model, setup)).collect().stream()
                .map(each -> new Placed(each.model(), each.executor(), each.host(), Report.fromJson(each.report())))
                .toList();
    }

    private static Returned runHere(Sent model, Setup setup) {
        Report report;
        synchronized (ONE_AT_A_TIME) {
            try {
                Suite suite = Suite.of(
                        Json.read(model.recipe(), ModelRecipe.class, "a recipe").build());
                setup.apply(suite);
                report = suite.run();
            } catch (BenchmarkException nothingSucceeded) {
                report = nothingSucceeded.report();
            } catch (RuntimeException | LinkageError refusal) {
                report = failed(model.model(), refusal);
            }
        }
        SparkEnv here = SparkEnv.get();
        return new Returned(
                model.model(),
                here.executorId(),
                here.blockManager().blockManagerId().host(),
                report.toJson());
    }

    /** The report of a model whose load throws is the one that a model which can't be built here should have. */
    private static Report failed(String name, Throwable cause) {
        Model unbuildable = new Model() {
            @Override
            public String name() {
                return name;
            }

            @Override
            public LoadedModel load(Variant variant, LoadProfile profile) {
                throw new IllegalStateException(cause.getMessage(), cause);
            }
        };
        try {
            return Benchmark.of(unbuildable).run();
        } catch (BenchmarkException expected) {
            return expected.report();
        }
    }
}
