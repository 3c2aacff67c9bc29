package dev.tensorgauge.harness.measure;

/** Hears how far a pass has come, between calls. */
public interface Progress {
    Progress NONE = (phase, leftNanos) -> {};

    void report(String phase, long leftNanos);
}
