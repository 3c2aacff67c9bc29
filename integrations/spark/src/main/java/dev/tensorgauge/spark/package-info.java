/** Profiles and suites across the executors of a Spark job. */
@NullMarked
package dev.tensorgauge.spark;

import org.jspecify.annotations.NullMarked;
