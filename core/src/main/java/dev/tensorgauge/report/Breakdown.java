package dev.tensorgauge.report;

import java.util.List;
import org.jspecify.annotations.Nullable;
/** Where one call's time goes, from a pass of its own with a timer on each op. */
public record Breakdown(List<Part> roles, List<Part> layers) {
    public Breakdown {
        roles = List.copyOf(roles);
        layers = List.copyOf(layers);
    }

    /** One role or layer. Bytes are the least that its ops must move, and a GB here is 10^9 of them. */
    public record Part(String name, double ms, double share, @Nullable Double gflopsPerSec, @Nullable Double gbPerSec) {}
}
