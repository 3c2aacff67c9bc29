/** Profilers that work on their own, inside any loop. */
@NullMarked
package dev.tensorgauge.profile;

import org.jspecify.annotations.NullMarked;
