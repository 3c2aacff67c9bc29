/** How a run is steered: stopping rules, listeners, budgets, forks and suite profiles. */
@NullMarked
package dev.tensorgauge.run;

import org.jspecify.annotations.NullMarked;
