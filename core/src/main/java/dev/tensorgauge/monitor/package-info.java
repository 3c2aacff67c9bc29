/** Watching a training loop: steps, metrics, resources, and sinks that record them. */
@NullMarked
package dev.tensorgauge.monitor;

import org.jspecify.annotations.NullMarked;
