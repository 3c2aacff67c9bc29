/** Gradients and optimizer steps, as more nodes of a graph. */
@NullMarked
package dev.tensorgauge.engine.train;

import org.jspecify.annotations.NullMarked;
