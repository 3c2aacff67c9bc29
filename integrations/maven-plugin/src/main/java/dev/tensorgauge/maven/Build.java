package dev.tensorgauge.maven;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.maven.execution.MavenExecutionRequest;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.project.MavenProject;

/**
 * Compiles a module and those that it needs, in a Maven of its own with this one's settings.
 *
 * @param plugin this plugin's coordinates
 */
record Build(MavenSession session, MavenProject module, String plugin) {
    static String idOf(MavenProject project) {
        return project.getGroupId() + ":" + project.getArtifactId();
    }

    /** The topmost parent that lists modules, or else the module itself. */
    Path rootPom() {
        MavenProject root = module;
        for (MavenProject above = module.getParent();
                above != null && above.getFile() != null;
                above = above.getParent()) {
            root = above.getModules().isEmpty() ? root : above;
        }
        MavenProject started = session.getTopLevelProject();
        boolean startedAbove = !started.getModules().isEmpty()
                && root.getBasedir().toPath().startsWith(started.getBasedir().toPath());
        return (startedAbove ? started : root).getFile().toPath();
    }

    /** With its tests and their dependencies. {@code side} names this build in errors. */
    String classPath(Path rootPom, String side) throws IOException {
        Path file = Files.createTempFile("tensorgauge-", ".classpath");
        try {
            List<String> command =
                    new ArrayList<>(List.of(maven(), "-B", "-q", "-f", rootPom.toString(), "-pl", idOf(module), "-am"));
            command.addAll(settings());
            command.addAll(List.of(
                    "test-compile",
                    plugin + ":class-path",
                    "-Dtensorgauge.module=" + idOf(module),
                    "-Dtensorgauge.classPathFile=" + file));
            if (!Files.exists(rootPom)) {
                throw new IllegalStateException(side + " has no " + rootPom.getFileName() + "; give a later ref");
            }
            Commands.run(Objects.requireNonNull(rootPom.getParent()), command, side + " does not build:");
            return Files.readString(file);
        } finally {
            Files.delete(file);
        }
    }

    private static String maven() {
        return Path.of(System.getProperty("maven.home", ""), "bin", File.separatorChar == '\\' ? "mvn.cmd" : "mvn")
                .toString();
    }

    private List<String> settings() {
        MavenExecutionRequest request = session.getRequest();
        List<String> flags = new ArrayList<>(List.of("-Dmaven.repo.local=" + request.getLocalRepositoryPath()));
        if (request.isOffline()) {
            flags.add("-o");
        }
        if (request.getUserSettingsFile() != null
                && request.getUserSettingsFile().exists()) {
            flags.addAll(List.of("-s", request.getUserSettingsFile().getAbsolutePath()));
        }
        request.getActiveProfiles().forEach(profile -> flags.add("-P" + profile));
        request.getInactiveProfiles().forEach(profile -> flags.add("-P!" + profile));
        request.getUserProperties().forEach((name, value) -> flags.add("-D" + name + "=" + value));
        return flags;
    }
}
