package dev.tensorgauge.cli;

import dev.tensorgauge.run.ForkOptions;
import java.lang.module.ModuleFinder;

/**
 * Adds the Vector API to a JVM that was started without it.
 *
 * <p>{@code --add-modules} would do, but a manifest can't say it, and it makes the JVM print a warning at every start
 * that no flag silences. So the jar's manifest opens the JDK's own way of loading a module late, which it uses for
 * agents. Where that is shut, as when the jar is only on the class path, the command starts a second JVM.
 */
final class VectorModule {
    private static final String NAME = "jdk.incubator.vector";

    static final String FLAG = "--add-modules=" + NAME;
    static final String NATIVE_ACCESS = "--enable-native-access=ALL-UNNAMED";

    private static boolean loadedLate;

    private VectorModule() {}

    /** Returns whether a JVM started with {@link #FLAG} would have the module that this one lacks. */
    static boolean loadOrAskForRelaunch() {
        try {
            if (ModuleLayer.boot().findModule(NAME).isEmpty()) {
                Class.forName("jdk.internal.module.Modules")
                        .getMethod("loadModule", String.class)
                        .invoke(null, NAME);
                loadedLate = true;
            }
            return false;
        } catch (ReflectiveOperationException _) {
            // If the runtime has no such module at all, the backend says so in the report.
            return ModuleFinder.ofSystem().find(NAME).isPresent();
        }
    }

    /** How to start a fork, which has no manifest, with what this JVM got from its own. */
    static ForkOptions forkOptions() {
        ForkOptions options = ForkOptions.inherited().plusFlags(NATIVE_ACCESS);
        return loadedLate ? options.plusFlags(FLAG) : options;
    }
}
