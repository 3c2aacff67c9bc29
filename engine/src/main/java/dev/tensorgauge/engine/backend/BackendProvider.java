package dev.tensorgauge.engine.backend;

import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;

/** Opens one kind of backend; found with {@link ServiceLoader}. */
public interface BackendProvider {
    /** Its name in lower case, such as "cpu". */
    String name();

    /** The cause and the remedy, if it can't run on this machine. */
    Optional<String> whyUnavailable();

    /** Opens a backend that gives each plan so many threads. */
    Backend open(int threads);

    /** What it found on this machine, a line for each thing. */
    List<String> diagnose();

    static List<BackendProvider> installed() {
        return ServiceLoader.load(BackendProvider.class).stream()
                .map(ServiceLoader.Provider::get)
                .toList();
    }

    /** The installed provider of this name, if it can run here. */
    static BackendProvider named(String name) {
        List<BackendProvider> all = installed();
        BackendProvider provider = all.stream()
                .filter(each -> each.name().equalsIgnoreCase(name))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("backend '" + name + "' is not installed; "
                        + (all.isEmpty()
                                ? "add the dependency dev.tensorgauge:tensorgauge-cpu-backend"
                                : "use one of "
                                        + all.stream()
                                                .map(BackendProvider::name)
                                                .toList())));
        provider.whyUnavailable().ifPresent(why -> {
            throw new IllegalArgumentException("backend '" + name + "' can't run here: " + why);
        });
        return provider;
    }
}
