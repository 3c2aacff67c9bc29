package dev.tensorgauge.cli;

import dev.tensorgauge.run.ForkOptions;

/**
 * Adds the Vector API to a JVM that was started without it.
 *
 * <p>{@code --add-modules} would do, but a manifest can't say it, and it makes the JVM print a warning at every start
 * that no flag silences. So the jar's manifest opens the JDK's own way of loading a module late, which it uses for
 * agents. Should a JDK take that away, the CPU backend falls back to scalar kernels and names the flag.
 */
final class VectorModule {
    private static final String NAME = "jdk.incubator.vector";

    private static boolean loadedLate;

    private VectorModule() {}

    static void load() {
        try {
            if (ModuleLayer.boot().findModule(NAME).isEmpty()) {
                Class.forName("jdk.internal.module.Modules")
                        .getMethod("loadModule", String.class)
                        .invoke(null, NAME);
                loadedLate = true;
            }
        } catch (ReflectiveOperationException _) {
            // The backend reports the missing module, with the remedy.
        }
    }

    /** How to start a fork, which has no manifest, with what this JVM got from its own. */
    static ForkOptions forkOptions() {
        ForkOptions options = ForkOptions.inherited().plusFlags("--enable-native-access=ALL-UNNAMED");
        return loadedLate ? options.plusFlags("--add-modules=" + NAME) : options;
    }
}
