package dev.tensorgauge.harness;

/** Hears how far a pass has come, between calls. */
interface PassProgress {
    void report(long leftNanos);
}
