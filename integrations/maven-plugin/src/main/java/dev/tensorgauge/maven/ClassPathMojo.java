package dev.tensorgauge.maven;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.stream.Collectors;
import org.apache.maven.artifact.DependencyResolutionRequiredException;
import org.apache.maven.plugin.AbstractMojo;
import org.apache.maven.plugin.MojoExecutionException;
import org.apache.maven.plugins.annotations.Mojo;
import org.apache.maven.plugins.annotations.Parameter;
import org.apache.maven.plugins.annotations.ResolutionScope;
import org.apache.maven.project.MavenProject;

/** Writes a module's test class path to a file. The other goals run it in the builds that they start. */
@Mojo(name = "class-path", requiresDependencyResolution = ResolutionScope.TEST, threadSafe = true)
@SuppressWarnings("NullAway.Init") // Maven sets the fields.
public final class ClassPathMojo extends AbstractMojo {
    @Parameter(defaultValue = "${project}", readonly = true)
    private MavenProject project;

    /** The group and artifact of the module, with a colon between them. */
    @Parameter(property = "tensorgauge.module", required = true)
    private String module;

    /** The file to write. */
    @Parameter(property = "tensorgauge.classPathFile", required = true)
    private File classPathFile;

    @Override
    public void execute() throws MojoExecutionException {
        if (!module.equals(Build.idOf(project))) {
            return;
        }
        try {
            Files.writeString(
                    classPathFile.toPath(),
                    project.getTestClasspathElements().stream()
                            .filter(entry -> new File(entry).exists())
                            .collect(Collectors.joining(File.pathSeparator)));
        } catch (IOException | DependencyResolutionRequiredException e) {
            throw new MojoExecutionException("could not write the class path of " + module + ": " + e, e);
        }
    }
}
