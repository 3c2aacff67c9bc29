/** The fluent entry points; start at {@link dev.tensorgauge.Benchmark}. */
@NullMarked
package dev.tensorgauge;

import org.jspecify.annotations.NullMarked;
