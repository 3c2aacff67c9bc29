package dev.tensorgauge.report;

import java.util.Locale;

/** How a row ended. */
public enum Status {
    OK,
    FAILED,
    SKIPPED;

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
