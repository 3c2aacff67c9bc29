/** From a checkpoint's tensors to a backend's weights, at any precision, and back to disk. Not API. */
@NullMarked
package dev.tensorgauge.engine.weights;

import org.jspecify.annotations.NullMarked;
