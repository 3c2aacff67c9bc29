package dev.tensorgauge.harness.plan;

import dev.tensorgauge.model.InputSource;
import dev.tensorgauge.quality.Scoring;
import dev.tensorgauge.run.Budget;
import dev.tensorgauge.run.Prices;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a run's rows are judged by.
 *
 * @param threshold the difference in speed that matters, as a fraction
 * @param accuracyTexts empty unless accuracy is to be measured
 * @param textSource the file of the texts, if they came from one
 * @param scoring null unless quality is to be measured
 * @param prices by the name of the model
 * @param profile set for a suite, which adds an fp32 baseline and scores its rows
 */
public record Goals(
        @Nullable Budget budget,
        double threshold,
        List<String> accuracyTexts,
        @Nullable InputSource textSource,
        @Nullable Scoring scoring,
        @Nullable String profile,
        @Nullable Long sizeTargetBytes,
        Map<String, Prices> prices) {
    public boolean isSuite() {
        return profile != null;
    }
}
