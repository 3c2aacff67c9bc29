/** Whose turn it is, in sweeps, searches and gates. Not API. */
@NullMarked
package dev.tensorgauge.harness.schedule;

import org.jspecify.annotations.NullMarked;
