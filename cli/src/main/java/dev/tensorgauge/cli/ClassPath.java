package dev.tensorgauge.cli;

import dev.tensorgauge.model.Model;
import dev.tensorgauge.model.ModelRecipe;
import java.io.File;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Builds a user's factory here too, since a run must ask its model for its name and axes before it forks. */
final class ClassPath {
    private ClassPath() {}

    /** The loader stays open, as the model's classes do, until the command ends. */
    static Model build(ModelRecipe recipe, @Nullable String classPath) {
        Thread thread = Thread.currentThread();
        ClassLoader usual = thread.getContextClassLoader();
        URL[] entries = Optional.ofNullable(classPath).stream()
                .flatMap(text -> Stream.of(text.split(File.pathSeparator)))
                .flatMap(ClassPath::filesOf)
                .map(ClassPath::urlOf)
                .toArray(URL[]::new);
        thread.setContextClassLoader(new URLClassLoader(entries, usual));
        try {
            return recipe.build();
        } finally {
            thread.setContextClassLoader(usual);
        }
    }

    /** As for java -cp, a last star stands for a folder's jars. */
    private static Stream<File> filesOf(String entry) {
        return entry.endsWith("*")
                ? Stream.ofNullable(new File(entry).getAbsoluteFile().getParentFile())
                        .flatMap(folder ->
                                Stream.ofNullable(folder.listFiles((_, name) -> name.matches("(?i).*\\.jar"))))
                        .flatMap(Stream::of)
                : Stream.of(new File(entry));
    }

    private static URL urlOf(File file) {
        try {
            return file.toURI().toURL();
        } catch (MalformedURLException e) {
            throw new IllegalArgumentException("class path entry " + file + " can't be used; check the path", e);
        }
    }
}
