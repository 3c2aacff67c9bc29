/** What the outcomes mean: ratios, budgets, scores and the choice, as pure functions. Not API. */
@NullMarked
package dev.tensorgauge.harness.judge;

import org.jspecify.annotations.NullMarked;
