/** The machinery behind the entry points: passes, loops, forks and advice. Not API. */
@NullMarked
package dev.tensorgauge.harness;

import org.jspecify.annotations.NullMarked;
