package dev.tensorgauge.harness.plan;

import dev.tensorgauge.run.ForkOptions;
import dev.tensorgauge.run.RunListener;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a run goes about its work.
 *
 * @param forks null leaves it to the run: one fork where a variant's own memory matters and the model can be forked
 * @param project null for the working folder
 */
public record Conduct(
        Hooks hooks,
        boolean takesTurns,
        @Nullable Integer forks,
        ForkOptions forkOptions,
        @Nullable Duration timeBudget,
        @Nullable Path journal,
        @Nullable Path project,
        List<RunListener> listeners) {}
