package dev.tensorgauge.harness;

import dev.tensorgauge.model.Shape;
import org.jspecify.annotations.Nullable;

/** What one row runs, given its variant. With no traffic, one caller calls back to back. */
record Case(Shape shape, @Nullable Traffic traffic) {}
