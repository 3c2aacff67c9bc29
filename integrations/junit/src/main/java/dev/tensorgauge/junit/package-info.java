/** AssertJ assertions on reports, for budgets and baselines in a test suite. */
@NullMarked
package dev.tensorgauge.junit;

import org.jspecify.annotations.NullMarked;
