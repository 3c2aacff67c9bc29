/** Numbered lessons, each a program of its own; see the README in this module. */
@NullMarked
package dev.tensorgauge.examples;

import org.jspecify.annotations.NullMarked;
