/** The Maven plugin's goals. Their parameters are public; these classes are not. */
@NullMarked
package dev.tensorgauge.maven;

import org.jspecify.annotations.NullMarked;
