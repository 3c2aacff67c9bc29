package dev.tensorgauge.report;

import dev.tensorgauge.internal.Units;
import dev.tensorgauge.model.DeviceLimits;
import dev.tensorgauge.model.Role;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where one call's time goes, from a pass of its own with a timer on each op.
 *
 * @param roles empty for a runtime that doesn't tell them
 * @param ops by kind of op, such as "MatMul"
 * @param limits the device's, as measured right after that pass
 * @param decodeShareOfBandwidth the time to read the weights once, over the median gap between tokens
 */
public record Breakdown(
        List<Part> roles,
        List<Part> layers,
        List<Part> ops,
        @Nullable DeviceLimits limits,
        @Nullable Double decodeShareOfBandwidth) {
    public Breakdown {
        roles = List.copyOf(roles);
        layers = List.copyOf(layers);
        ops = ops == null ? List.of() : List.copyOf(ops);
    }

    /** Where there are roles, they say more than the kinds of op do. */
    List<Part> opsWithoutRoles() {
        return roles.isEmpty() ? ops : List.of();
    }

    /** Each heavy role against whichever limit it comes closer to, such as "ffn 88% of FMA peak". */
    public List<String> againstLimits() {
        List<String> findings = new ArrayList<>();
        Set<String> heavy = Stream.of(Role.ATTENTION_PROJECTION, Role.ATTENTION_CORE, Role.FFN, Role.LM_HEAD)
                .map(Role::toString)
                .collect(Collectors.toSet());
        for (Part part : roles) {
            if (limits != null
                    && heavy.contains(part.name())
                    && part.gflopsPerSec() != null
                    && part.gbPerSec() != null) {
                double ofPeak = part.gflopsPerSec() / limits.peakGflopsPerSec();
                double ofBandwidth = part.gbPerSec() / limits.readGbPerSec();
                findings.add(Units.format(
                        "%s %.0f%% of %s",
                        part.name().replace('_', ' '),
                        100 * Math.max(ofPeak, ofBandwidth),
                        ofPeak >= ofBandwidth ? "FMA peak" : "memory bandwidth"));
            }
        }
        if (decodeShareOfBandwidth != null) {
            findings.add(Units.format("decode %.0f%% of memory bandwidth", 100 * decodeShareOfBandwidth));
        }
        return findings;
    }

    /** One role or layer. Bytes are the least that its ops must move, and a GB here is 10^9 of them. */
    public record Part(
            String name,
            double ms,
            double share,
            @Nullable Double gflopsPerSec,
            @Nullable Double gbPerSec) {
        public Part {
            Objects.requireNonNull(name);
        }
    }
}
