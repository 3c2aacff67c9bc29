/** What a backend implements, and the form in which it is handed weights. */
@NullMarked
package dev.tensorgauge.engine.backend;

import org.jspecify.annotations.NullMarked;
