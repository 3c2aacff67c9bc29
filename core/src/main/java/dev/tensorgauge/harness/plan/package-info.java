/** What will be measured, and how each row ended, as immutable data. Not API. */
@NullMarked
package dev.tensorgauge.harness.plan;

import org.jspecify.annotations.NullMarked;
