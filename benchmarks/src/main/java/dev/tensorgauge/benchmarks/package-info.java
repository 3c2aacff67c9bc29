/** JMH suites and side-by-side runs against peers, started by {@code benchmarks/run}. */
@NullMarked
package dev.tensorgauge.benchmarks;

import org.jspecify.annotations.NullMarked;
