/** Plumbing that Tensorgauge's own modules share. Not API. */
@NullMarked
package dev.tensorgauge.internal;

import org.jspecify.annotations.NullMarked;
