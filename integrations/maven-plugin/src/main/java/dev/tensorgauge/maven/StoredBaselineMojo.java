package dev.tensorgauge.maven;

import dev.tensorgauge.Benchmark;
import dev.tensorgauge.internal.Require;
import dev.tensorgauge.model.Model;
import dev.tensorgauge.model.ModelRecipe;
import dev.tensorgauge.model.Shape;
import dev.tensorgauge.report.Report;
import dev.tensorgauge.run.ForkOptions;
import java.io.File;
import java.io.IOException;
import java.net.URLClassLoader;
import org.apache.maven.plugins.annotations.Parameter;

/** What the goals of a stored baseline share. */
@SuppressWarnings("NullAway.Init") // Maven sets the fields.
abstract class StoredBaselineMojo extends MeasuringMojo {
    private static final String SIDE = "the working tree";

    /** The baseline's file, to be committed. */
    @Parameter(property = "tensorgauge.baseline", defaultValue = "${project.basedir}/tensorgauge-baseline.json")
    File baseline;

    /** Fresh JVMs for each row. With three or more, the variation between runs is measured, and not assumed. */
    @Parameter(property = "tensorgauge.forks", defaultValue = "3")
    int forks;

    Report run(ModelRecipe recipe, Build build) throws IOException {
        String classPath = build.classPath(build.rootPom(), SIDE);
        ForkOptions jvm = jvm(classPath, SIDE);
        // The model is built here too, to be asked for its name and its axes.
        Thread thread = Thread.currentThread();
        ClassLoader usual = thread.getContextClassLoader();
        Report report;
        try (URLClassLoader classes = loader(classPath, ModelRecipe.class.getClassLoader())) {
            thread.setContextClassLoader(classes);
            Model model = recipe.build();
            thread.setContextClassLoader(usual);
            report = benchmark(model)
                    .forks(Require.atLeast(1, forks, "the count of forks"))
                    .forkOptions(jvm)
                    .run();
        } catch (RuntimeException | LinkageError e) {
            throw new IllegalStateException(SIDE + " could not be measured: " + e.getMessage(), e);
        } finally {
            thread.setContextClassLoader(usual);
        }
        report.results().stream().filter(row -> !row.isOk()).findFirst().ifPresent(row -> {
            throw new IllegalStateException(SIDE + " could not be measured: " + row);
        });
        return report.withoutSamples();
    }

    /** A benchmark crosses its batch sizes with its lengths. */
    private Benchmark benchmark(Model model) {
        Benchmark benchmark = Benchmark.of(model)
                .batchSizes(shapes().stream().mapToInt(Shape::batchSize).toArray())
                .project(project.getBasedir().toPath())
                .showProgress();
        int[] lengths = shapes().stream()
                .filter(Shape::hasSequenceLength)
                .mapToInt(Shape::sequenceLength)
                .toArray();
        if (lengths.length > 0) {
            benchmark.sequenceLengths(lengths);
        }
        return generate > 0 ? benchmark.generate(generate) : benchmark;
    }
}
