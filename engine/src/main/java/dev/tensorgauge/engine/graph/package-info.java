/** Straight-line graphs of coarse tensor ops, which backends compile. */
@NullMarked
package dev.tensorgauge.engine.graph;

import org.jspecify.annotations.NullMarked;
