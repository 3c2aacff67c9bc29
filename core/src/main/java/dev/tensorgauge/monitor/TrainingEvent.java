package dev.tensorgauge.monitor;

/** Something that a {@link TrainingMonitor} tells its sinks. Steps count from 1. */
public sealed interface TrainingEvent {
    /** The step in progress, or else the last one. */
    long step();

    /** When it happened, or for a span when it began. */
    long epochNanos();

    /** A step has ended. */
    record Step(long step, long epochNanos, long durationNanos, int samples, long thread) implements TrainingEvent {}

    /** A section has ended. */
    record SectionTime(long step, long epochNanos, long durationNanos, String label, long thread)
            implements TrainingEvent {}

    /** A metric's value, which may be NaN or infinite. */
    record Metric(long step, long epochNanos, String key, double value) implements TrainingEvent {}

    /** The machine's state, once a second. */
    record Resources(long step, long epochNanos, ResourceSnapshot resources) implements TrainingEvent {}
}
