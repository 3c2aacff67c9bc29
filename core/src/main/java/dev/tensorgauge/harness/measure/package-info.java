/** Times one row, on the same threads from its warm-up to its close. Not API. */
@NullMarked
package dev.tensorgauge.harness.measure;

import org.jspecify.annotations.NullMarked;
