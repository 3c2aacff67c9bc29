package dev.tensorgauge.maven;

import dev.tensorgauge.Comparison;
import dev.tensorgauge.model.ModelRecipe;
import dev.tensorgauge.model.Shape;
import dev.tensorgauge.run.Contender;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.maven.plugin.MojoFailureException;
import org.apache.maven.plugins.annotations.Mojo;
import org.apache.maven.plugins.annotations.Parameter;
import org.jspecify.annotations.Nullable;

/** Builds the working tree and a git ref, runs both in live JVMs that take turns, and fails if the tree is slower. */
@Mojo(name = "gate")
@SuppressWarnings("NullAway.Init") // Maven sets the fields.
public final class GateMojo extends MeasuringMojo {
    /** The baseline: a branch, a tag or a commit. */
    @Parameter(property = "tensorgauge.ref", defaultValue = "HEAD")
    private String ref;

    /** Exactly so many fresh pairs of JVMs. By default there are five, and up to twelve while the result is inconclusive. */
    @Parameter(property = "tensorgauge.pairs")
    private @Nullable Integer pairs;

    @Override
    void measure(ModelRecipe recipe, Build build) throws IOException, MojoFailureException {
        Shape[] sizes = shapes().toArray(Shape[]::new);
        try (Checkout checkout = new Checkout(project.getBasedir().toPath(), ref)) {
            String name = "the baseline (" + ref + ", " + checkout.commit.substring(0, 10) + ")";
            Contender candidate = side("the working tree", recipe, build, build.rootPom());
            Contender baseline = side(name, recipe, build, checkout.copyOf(build.rootPom()));
            Comparison comparison = Comparison.of(baseline, candidate)
                    .shapes(sizes)
                    .threshold(threshold)
                    .showProgress();
            judge((pairs == null ? comparison : comparison.pairs(pairs)).run());
        }
    }

    private Contender side(String name, ModelRecipe recipe, Build build, Path pom) throws IOException {
        getLog().info("Building " + name);
        return Contender.of(recipe, jvm(build.classPath(pom, name), name)).named(name);
    }
}
