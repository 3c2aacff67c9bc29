/** Models that ONNX Runtime runs. */
@NullMarked
package dev.tensorgauge.onnx;

import org.jspecify.annotations.NullMarked;
