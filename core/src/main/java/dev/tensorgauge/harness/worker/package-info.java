/** Where a variant lives: in this JVM or in a fork, behind one set of commands. Not API. */
@NullMarked
package dev.tensorgauge.harness.worker;

import org.jspecify.annotations.NullMarked;
