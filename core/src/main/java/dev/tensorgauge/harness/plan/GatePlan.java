package dev.tensorgauge.harness.plan;

import dev.tensorgauge.model.Shape;
import dev.tensorgauge.run.Contender;
import dev.tensorgauge.run.RunListener;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All that a live comparison was asked for.
 *
 * @param pairs null goes on while the comparison is inconclusive
 * @param inForks whether each instance has a JVM of its own
 * @param outputTolerance null unless the two sides' outputs are to be checked
 */
public record GatePlan(
        Contender baseline,
        Contender candidate,
        List<Shape> shapes,
        Job job,
        Hooks hooks,
        GatedFigures figures,
        @Nullable Integer pairs,
        Duration timePerPair,
        boolean inForks,
        @Nullable Double outputTolerance,
        @Nullable Duration timeBudget,
        List<RunListener> listeners) {}
