/** Compiled forward passes, and the workloads that time them. Not API. */
@NullMarked
package dev.tensorgauge.engine.inference;

import org.jspecify.annotations.NullMarked;
