/** One short file for each architecture. Not API. */
@NullMarked
package dev.tensorgauge.engine.arch;

import org.jspecify.annotations.NullMarked;
