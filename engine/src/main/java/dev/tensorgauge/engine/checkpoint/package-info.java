/** A checkpoint's files: configs, safetensors and presets. Not API. */
@NullMarked
package dev.tensorgauge.engine.checkpoint;

import org.jspecify.annotations.NullMarked;
