package dev.tensorgauge.harness.measure;

import dev.tensorgauge.harness.plan.Row;

/** Watches something beside a row's calls. Between its two hooks the row has the machine, and outside them it may not. */
interface Probe {
    void turnBegins();

    void turnEnded(long calls);

    void report(Row row);
}
