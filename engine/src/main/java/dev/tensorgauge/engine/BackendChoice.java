package dev.tensorgauge.engine;

import dev.tensorgauge.engine.backend.BackendProvider;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The backend that a name stands for.
 *
 * @param name as rows show it: never "auto"
 * @param fallbacks why "auto" took no accelerator
 */
record BackendChoice(String name, List<String> fallbacks) {
    private static final String CPU = "cpu";

    static BackendChoice of(@Nullable String asked) {
        if (asked == null || !asked.equalsIgnoreCase("auto")) {
            return new BackendChoice(Objects.requireNonNullElse(asked, CPU), List.of());
        }
        List<String> reasons = new ArrayList<>();
        for (BackendProvider provider : BackendProvider.installed()) {
            if (provider.isAccelerator()) {
                Optional<String> why = provider.whyUnavailable();
                if (why.isEmpty()) {
                    return new BackendChoice(provider.name(), List.of());
                }
                reasons.add("auto took the CPU, since " + provider.name() + " can't run here: " + why.get());
            }
        }
        return new BackendChoice(
                CPU,
                reasons.isEmpty()
                        ? List.of("auto took the CPU, since no other backend is installed; add the dependency"
                                + " dev.tensorgauge:tensorgauge-cuda-backend for a GPU")
                        : reasons);
    }

    /** An accelerator's rows have no thread count, since none would change them. */
    boolean takesThreads() {
        return BackendProvider.installed().stream()
                .noneMatch(provider ->
                        provider.isAccelerator() && provider.name().equalsIgnoreCase(name.replaceFirst(":.*", "")));
    }
}
