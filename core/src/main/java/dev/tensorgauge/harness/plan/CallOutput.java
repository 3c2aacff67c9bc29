package dev.tensorgauge.harness.plan;

import java.util.List;

/** What one call gave, as plain data: its numbers in order, and whatever else it held as text. */
public record CallOutput(List<Double> numbers, String text) {}
