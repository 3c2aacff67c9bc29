/** The CPU backend. Not API. */
@NullMarked
package dev.tensorgauge.cpu;

import org.jspecify.annotations.NullMarked;
