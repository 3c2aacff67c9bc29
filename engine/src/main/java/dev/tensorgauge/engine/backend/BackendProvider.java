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

    /** Whether it runs on a device of its own: "auto" then prefers it, and it takes no thread count. */
    default boolean isAccelerator() {
        return false;
    }

    /** The provider of one of its devices, for a name such as "cuda:1". */
    default BackendProvider onDevice(int ordinal) {
        throw new IllegalArgumentException("backend '" + name() + "' has no devices to pick from; use plain " + name());
    }

    /** What it found on this machine, a line for each thing. */
    List<String> diagnose();

    static List<BackendProvider> installed() {
        return ServiceLoader.load(BackendProvider.class).stream()
                .map(ServiceLoader.Provider::get)
                .toList();
    }

    /** The installed provider of a name such as "cpu" or "cuda:1", if it can run here. */
    static BackendProvider named(String name) {
        List<BackendProvider> all = installed();
        String kind = name.replaceFirst(":\\d{1,4}$", "");
        BackendProvider any = all.stream()
                .filter(each -> each.name().equalsIgnoreCase(kind))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("backend '" + name + "' is not installed; "
                        + (kind.matches("cpu|cuda")
                                ? "add the dependency dev.tensorgauge:tensorgauge-" + kind + "-backend"
                                : "use auto or one of "
                                        + all.stream()
                                                .map(BackendProvider::name)
                                                .toList())));
        BackendProvider provider =
                kind.equals(name) ? any : any.onDevice(Integer.parseInt(name.substring(kind.length() + 1)));
        provider.whyUnavailable().ifPresent(why -> {
            throw new IllegalArgumentException("backend '" + name + "' can't run here: " + why);
        });
        return provider;
    }
}
