/** What gets measured. */
@NullMarked
package dev.tensorgauge.model;

import org.jspecify.annotations.NullMarked;
