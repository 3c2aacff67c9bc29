/** Real checkpoints as models; start at {@link dev.tensorgauge.engine.Pretrained}. */
@NullMarked
package dev.tensorgauge.engine;

import org.jspecify.annotations.NullMarked;
