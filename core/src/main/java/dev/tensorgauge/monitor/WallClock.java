package dev.tensorgauge.monitor;

import dev.tensorgauge.internal.TextTable;
import dev.tensorgauge.internal.Units;
import java.util.List;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Where a run's time went, from the start of its first step to the end of its last. The parts add up to that time. Where
 * steps overlap, each moment counts once.
 *
 * @param gcNanos the collector's pauses, which lie within the parts; null if they are not known
 */
public record WallClock(List<Part> parts, @Nullable Long gcNanos) {
    static final WallClock UNKNOWN = new WallClock(List.of(), null);

    /**
     * A section's own time, less that of the sections inside it.
     *
     * @param section null for the time that is in no section
     */
    public record Part(@Nullable String section, boolean betweenSteps, long nanos) {
        public String label() {
            if (section == null) {
                return betweenSteps ? "between steps" : "in steps, in no section";
            }
            return betweenSteps ? section + " (between steps)" : section;
        }
    }

    public WallClock {
        parts = List.copyOf(parts);
    }

    /** Of the whole, from 0 to 1. */
    public double shareOf(long nanos) {
        return (double) nanos
                / Math.max(1, parts.stream().mapToLong(Part::nanos).sum());
    }

    @Override
    public String toString() {
        TextTable table = new TextTable("wall clock", "time", "share");
        ObjLongConsumer<String> row =
                (label, nanos) -> table.add(label, Units.millis(nanos / 1e6), Units.percent(shareOf(nanos)));
        parts.forEach(part -> row.accept(part.label(), part.nanos()));
        if (gcNanos != null) {
            row.accept("GC pauses, within those", gcNanos);
        }
        return table.toString();
    }
}
