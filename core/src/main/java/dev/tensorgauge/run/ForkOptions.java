package dev.tensorgauge.run;

import dev.tensorgauge.internal.Require;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How fresh JVMs are started; immutable. By default they have this JVM's Java, flags and class path. */
public final class ForkOptions {
    private static final ForkOptions INHERITED = new ForkOptions(null, null, true, List.of(), Duration.ofMinutes(10));

    private final @Nullable Path java;
    private final @Nullable String classPath;
    private final boolean inheritsFlags;
    private final List<String> flags;
    private final Duration timeout;

    private ForkOptions(
            @Nullable Path java,
            @Nullable String classPath,
            boolean inheritsFlags,
            List<String> flags,
            Duration timeout) {
        this.java = java;
        this.classPath = classPath;
        this.inheritsFlags = inheritsFlags;
        this.flags = flags;
        this.timeout = timeout;
    }

    public static ForkOptions inherited() {
        return INHERITED;
    }

    /** Another Java: its executable, or its home folder. */
    public ForkOptions withJava(Path javaOrHome) {
        Path executable = Files.isDirectory(javaOrHome) ? executableIn(javaOrHome) : javaOrHome;
        if (!Files.isExecutable(executable)) {
            throw new IllegalArgumentException(
                    executable + " is not an executable; give a JDK's folder or its bin/java");
        }
        return new ForkOptions(executable, classPath, inheritsFlags, flags, timeout);
    }

    /** Another class path, written as for {@code java -cp}. Core and its two libraries are added after it. */
    public ForkOptions withClassPath(String classPath) {
        for (String entry : Require.named(classPath, "the class path").split(File.pathSeparator, -1)) {
            if (!Files.exists(Path.of(entry.replaceFirst("\\*$", "")))) {
                throw new IllegalArgumentException("class path entry " + entry + " does not exist; check the path");
            }
        }
        return new ForkOptions(java, classPath, inheritsFlags, flags, timeout);
    }

    /** These flags in place of this JVM's. */
    public ForkOptions withFlags(String... flags) {
        return new ForkOptions(java, classPath, false, List.of(flags), timeout);
    }

    /** These flags as well. */
    public ForkOptions plusFlags(String... more) {
        return new ForkOptions(
                java,
                classPath,
                inheritsFlags,
                Stream.concat(flags.stream(), Stream.of(more)).toList(),
                timeout);
    }

    /** How long a child may stay silent, in one load or one call, before it counts as hung; 10 minutes by default. */
    public ForkOptions withTimeout(Duration timeout) {
        return new ForkOptions(java, classPath, inheritsFlags, flags, Require.positive(timeout, "the fork timeout"));
    }

    public Path java() {
        return java != null ? java : executableIn(Path.of(System.getProperty("java.home")));
    }

    public Optional<String> classPath() {
        return Optional.ofNullable(classPath);
    }

    public boolean inheritsFlags() {
        return inheritsFlags;
    }

    public List<String> flags() {
        return flags;
    }

    public Duration timeout() {
        return timeout;
    }

    private static Path executableIn(Path home) {
        return home.resolve("bin").resolve(File.separatorChar == '\\' ? "java.exe" : "java");
    }
}
