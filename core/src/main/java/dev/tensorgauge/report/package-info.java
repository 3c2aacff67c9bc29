/** Results as immutable data, and the writers that show them. What was not measured is null, never 0. */
@NullMarked
package dev.tensorgauge.report;

import org.jspecify.annotations.NullMarked;
