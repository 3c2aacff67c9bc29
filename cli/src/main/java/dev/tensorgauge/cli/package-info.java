/** The tensorgauge command: flags in, library calls out. Not API. */
@NullMarked
package dev.tensorgauge.cli;

import org.jspecify.annotations.NullMarked;
