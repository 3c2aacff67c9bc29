package dev.tensorgauge.harness.plan;

import java.util.List;
import java.util.stream.Stream;

/**
 * What the harness knows of how a row was measured, beyond what its result tells a user.
 *
 * @param meetings one for each time that it took turns with others
 * @param shareLost of its time, to other guests or processes
 * @param isAsynchronous whether its calls can overlap
 */
public record Circumstances(List<Meeting> meetings, double shareLost, boolean isAsynchronous) {
    public static final Circumstances NONE = new Circumstances(List.of(), 0, false);

    /** Those of two forks together. */
    public Circumstances and(Circumstances other) {
        return new Circumstances(
                Stream.concat(meetings.stream(), other.meetings.stream()).toList(),
                Math.max(shareLost, other.shareLost),
                isAsynchronous);
    }
}
