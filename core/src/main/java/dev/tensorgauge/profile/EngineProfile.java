package dev.tensorgauge.profile;

import dev.tensorgauge.internal.Json;
import dev.tensorgauge.internal.Optionals;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One engine's load and generation, as immutable data.
 *
 * @param compute the path that ran, such as "cpu vector-512"
 * @param ciFail whether a budget broke
 */
public record EngineProfile(
        @Nullable String compute, LoadTimes load, @Nullable GenerateTimes generate, boolean ciFail) {
    /** Sums two profiles of the same compute path. */
    public EngineProfile merge(EngineProfile other) {
        if (!Objects.equals(compute, other.compute)) {
            throw new IllegalArgumentException(
                    "can't merge '" + compute + "' with '" + other.compute + "'; merge profiles of one compute path");
        }
        GenerateTimes both = Optionals.merged(generate, other.generate, GenerateTimes::merge);
        return new EngineProfile(compute, load.merge(other.load), both, ciFail || other.ciFail);
    }

    public String toJson() {
        return Json.writeVersioned(1, this);
    }

    public static EngineProfile fromJson(String json) {
        return Json.readVersioned(json, 1, EngineProfile.class, "the engine profile");
    }
}
