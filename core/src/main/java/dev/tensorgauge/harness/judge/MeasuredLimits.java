package dev.tensorgauge.harness.judge;

import static java.util.Objects.requireNonNullElse;

import dev.tensorgauge.harness.plan.Outcome;
import dev.tensorgauge.harness.plan.Row;
import dev.tensorgauge.model.DeviceLimits;
import dev.tensorgauge.report.Breakdown;
import dev.tensorgauge.report.Result;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A device's limits are measured after each row, and other load can only make them read too low. So rows share the
 * highest reading; and where a row's own work still beat that, no limit is given.
 */
final class MeasuredLimits {
    private static final double MOST_SHARE = 1.02;

    private MeasuredLimits() {}

    static List<Outcome> reconcile(List<Outcome> outcomes) {
        Map<List<?>, Double> peaks = new HashMap<>();
        Map<List<?>, Double> bandwidths = new HashMap<>();
        for (Outcome outcome : outcomes) {
            Result row = outcome.row();
            Optional.ofNullable(row.breakdown()).map(Breakdown::limits).ifPresent(limits -> {
                peaks.merge(processorsOf(row), limits.peakGflopsPerSec(), Math::max);
                bandwidths.merge(weightsOf(row), limits.readGbPerSec(), Math::max);
            });
        }
        for (Outcome outcome : outcomes) {
            List<Breakdown.Part> roles = Optional.ofNullable(outcome.row().breakdown())
                    .map(Breakdown::roles)
                    .orElse(List.of());
            peaks.computeIfPresent(
                    processorsOf(outcome.row()),
                    (processors, peak) -> roles.stream()
                                    .anyMatch(role -> requireNonNullElse(role.gflopsPerSec(), 0.0) > MOST_SHARE * peak)
                            ? null
                            : peak);
        }
        return outcomes.stream()
                .map(each -> each.with(row ->
                        replace(row, peaks.get(processorsOf(each.row())), bandwidths.get(weightsOf(each.row())))))
                .toList();
    }

    private static List<?> processorsOf(Result row) {
        return Arrays.asList(requireNonNullElse(row.compute(), row.model()), row.threads());
    }

    /** Bandwidth is that of reading a variant's own weights, which may or may not fit a cache. */
    private static List<?> weightsOf(Result row) {
        return List.of(row.model(), row.variant());
    }

    private static void replace(Row row, @Nullable Double peak, @Nullable Double bandwidth) {
        Breakdown old = row.breakdown;
        if (old == null || old.limits() == null || bandwidth == null) {
            return;
        }
        if (peak == null) {
            row.warnings.add("the machine's limits are left out, since other load disturbed their measurement;"
                    + " use a quieter machine");
            row.breakdown = new Breakdown(old.roles(), old.layers(), old.ops(), null, null);
            return;
        }
        Double share = old.decodeShareOfBandwidth();
        row.breakdown = new Breakdown(
                old.roles(),
                old.layers(),
                old.ops(),
                new DeviceLimits(peak, bandwidth, old.limits().matrixBytes()),
                share == null ? null : share * old.limits().readGbPerSec() / bandwidth);
    }
}
