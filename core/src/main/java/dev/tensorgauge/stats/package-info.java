/** Intervals and tests, as pure functions. */
@NullMarked
package dev.tensorgauge.stats;

import org.jspecify.annotations.NullMarked;
