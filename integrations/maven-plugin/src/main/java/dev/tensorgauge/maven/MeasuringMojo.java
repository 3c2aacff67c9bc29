package dev.tensorgauge.maven;

import dev.tensorgauge.internal.TextFiles;
import dev.tensorgauge.model.ModelRecipe;
import dev.tensorgauge.model.Shape;
import dev.tensorgauge.report.ComparisonReport;
import dev.tensorgauge.run.ForkOptions;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.plugin.AbstractMojo;
import org.apache.maven.plugin.MojoExecutionException;
import org.apache.maven.plugin.MojoFailureException;
import org.apache.maven.plugin.descriptor.PluginDescriptor;
import org.apache.maven.plugins.annotations.Parameter;
import org.apache.maven.project.MavenProject;
import org.jspecify.annotations.Nullable;

/** What the goals share: the model, its shapes, the JVMs that run it, and where the result goes. */
@SuppressWarnings("NullAway.Init") // Maven sets the fields.
abstract class MeasuringMojo extends AbstractMojo {
    @Parameter(defaultValue = "${project}", readonly = true)
    MavenProject project;

    @Parameter(defaultValue = "${session}", readonly = true)
    MavenSession session;

    @Parameter(defaultValue = "${plugin}", readonly = true)
    PluginDescriptor plugin;

    /** A public ModelFactory class, in the module's sources or its tests. Among several modules, one without it is skipped. */
    @Parameter(property = "tensorgauge.factory")
    @Nullable
    String factory;

    /** What the factory is given. */
    @Parameter(property = "tensorgauge.arguments")
    List<String> arguments = List.of();

    /** A batch size, or a batch size and a length such as 8x128. */
    @Parameter(property = "tensorgauge.shapes", defaultValue = "1")
    List<String> shapes;

    /** For a generator, the tokens to generate in each call. */
    @Parameter(property = "tensorgauge.generate")
    int generate;

    /** Flags of the JVMs that are measured. They get none of Maven's. */
    @Parameter(property = "tensorgauge.jvmFlags")
    List<String> jvmFlags = List.of();

    /** The change that matters, as a fraction. */
    @Parameter(property = "tensorgauge.threshold", defaultValue = "0.05")
    double threshold;

    /** Whether a comparison that can't decide fails the build, as a regression does. */
    @Parameter(property = "tensorgauge.failIfUndecided", defaultValue = "false")
    boolean failIfUndecided;

    /** The comparison as Markdown. In GitHub Actions, it is added to the step's summary too. */
    @Parameter(property = "tensorgauge.markdown", defaultValue = "${project.build.directory}/tensorgauge/comparison.md")
    File markdown;

    /** Skips the goal. */
    @Parameter(property = "tensorgauge.skip", defaultValue = "false")
    boolean skip;

    abstract void measure(ModelRecipe recipe, Build build) throws IOException, MojoFailureException;

    @Override
    public final void execute() throws MojoExecutionException, MojoFailureException {
        if (skip
                || project.getPackaging().equals("pom")
                || (factory == null && session.getProjects().size() > 1)) {
            getLog().info("Nothing is measured in this module.");
            return;
        }
        if (factory == null) {
            throw new MojoExecutionException(
                    "no factory is given; name a ModelFactory class in <factory>, or with -Dtensorgauge.factory");
        }
        try {
            Files.deleteIfExists(markdown.toPath());
            String coordinates = plugin.getGroupId() + ":" + plugin.getArtifactId() + ":" + plugin.getVersion();
            measure(new ModelRecipe(factory, arguments), new Build(session, project, coordinates));
        } catch (IOException | RuntimeException e) {
            throw new MojoExecutionException(Objects.requireNonNullElse(e.getMessage(), e.toString()), e);
        }
    }

    List<Shape> shapes() {
        return shapes.stream()
                .map(Shape::parse)
                .map(shape -> generate > 0 ? shape.generating(generate) : shape)
                .toList();
    }

    /** JVMs for one side, which must have the factory. */
    ForkOptions jvm(String classPath, String side) throws IOException {
        try (URLClassLoader classes = loader(classPath, null)) {
            if (classes.findResource(String.valueOf(factory).replace('.', '/') + ".class") == null) {
                throw new IllegalArgumentException(side + " has no class " + factory
                        + "; check the name, and commit a new factory before you gate on it");
            }
        }
        return ForkOptions.inherited()
                .withFlags(jvmFlags.toArray(String[]::new))
                .withClassPath(classPath);
    }

    static URLClassLoader loader(String classPath, @Nullable ClassLoader parent) throws IOException {
        List<URL> entries = new ArrayList<>();
        for (String entry : classPath.split(File.pathSeparator, -1)) {
            entries.add(new File(entry).toURI().toURL());
        }
        return new URLClassLoader(entries.toArray(URL[]::new), parent);
    }

    void judge(ComparisonReport comparison) throws IOException, MojoFailureException {
        comparison.toString().lines().forEach(getLog()::info);
        String text = comparison.format("markdown");
        TextFiles.write(markdown.toPath(), text);
        String summary = System.getenv().getOrDefault("GITHUB_STEP_SUMMARY", "");
        if (!summary.isEmpty()) {
            Files.writeString(Path.of(summary), text + "\n", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
        }
        String verdict = comparison.candidate() + " against " + comparison.baseline() + ": " + comparison.verdict()
                + "; see " + markdown;
        if (comparison.hasRegression() || (failIfUndecided && comparison.isUndecided())) {
            throw new MojoFailureException(verdict);
        }
        if (comparison.isUndecided()) {
            getLog().warn(verdict);
        }
    }
}
