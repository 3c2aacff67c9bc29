/** A {@link dev.tensorgauge.monitor.TrainingMonitor} for a DJL trainer. */
@NullMarked
package dev.tensorgauge.djl;

import org.jspecify.annotations.NullMarked;
