/** The profilers as Micrometer meters. */
@NullMarked
package dev.tensorgauge.micrometer;

import org.jspecify.annotations.NullMarked;
