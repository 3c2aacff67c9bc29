/** A sink that sends a training run to an MLflow tracking server. */
@NullMarked
package dev.tensorgauge.mlflow;

import org.jspecify.annotations.NullMarked;
