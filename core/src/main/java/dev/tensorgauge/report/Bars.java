package dev.tensorgauge.report;

import java.util.List;
import java.util.Map;

/** Labelled horizontal bars in groups, all on one scale. They need no script and no colour. */
record Bars(String title, String note, Map<String, List<Bar>> groups) {
    record Bar(String label, double length, String text) {}
}
