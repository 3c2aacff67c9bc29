package dev.tensorgauge.harness.judge;

import dev.tensorgauge.harness.plan.Goals;
import dev.tensorgauge.internal.Units;
import dev.tensorgauge.report.BudgetCheck;
import dev.tensorgauge.report.Quality;
import dev.tensorgauge.report.Recommendation;
import dev.tensorgauge.report.Result;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A row's score out of 100, from what was measured. What wasn't earns nothing. */
final class Scorer {
    private static final int RECOMMENDED_FROM = 60;

    private final List<String> reasons = new ArrayList<>();
    private int score;

    private Scorer() {}

    static Recommendation score(Result row, @Nullable Long fp32Bytes, Goals goals) {
        boolean withinBudget = row.budget() == null || row.budget().outcome() == BudgetCheck.Outcome.MET;
        Scorer scorer = new Scorer();
        Long sizeTarget = goals.sizeTargetBytes();
        Long bytes = row.memory() == null ? null : row.memory().weightsBytes();
        scorer.size(bytes, sizeTarget != null ? sizeTarget : fp32Bytes == null ? null : Long.valueOf(fp32Bytes / 3));
        scorer.latency(Objects.requireNonNull(row.latencyMs()).mean());
        if (goals.scoring() == null) {
            scorer.loss(
                    "accuracy",
                    "accuracy loss",
                    row.accuracy() == null ? null : row.accuracy().loss());
        } else {
            scorer.loss(
                    "quality",
                    "drop in quality",
                    Optional.ofNullable(row.quality())
                            .map(Quality::drop)
                            .map(Quality.Drop::value)
                            .orElse(null));
        }
        scorer.compression(bytes, fp32Bytes);
        if (!withinBudget) {
            scorer.reasons.add("not shown to be within the budget, which outranks the score");
        }
        int score = scorer.score;
        String rating =
                score >= 80 ? "Excellent" : score >= RECOMMENDED_FROM ? "Good" : score >= 40 ? "Acceptable" : "Poor";
        return new Recommendation(score, rating, scorer.reasons, score >= RECOMMENDED_FROM && withinBudget);
    }

    private void size(@Nullable Long bytes, @Nullable Long target) {
        if (bytes == null || target == null) {
            award(0, "size or its target is unknown");
        } else {
            award(
                    bytes <= target ? 30 : 0,
                    "size " + Units.bytes((double) bytes) + (bytes <= target ? " meets" : " misses") + " the target of "
                            + Units.bytes((double) target));
        }
    }

    private void latency(double meanMs) {
        award(
                meanMs < 10 ? 30 : meanMs < 50 ? 20 : 0,
                "mean latency " + Units.millis(meanMs) + " is "
                        + (meanMs < 10 ? "under 10 ms" : meanMs < 50 ? "under 50 ms" : "not under 50 ms"));
    }

    private void loss(String measured, String figure, @Nullable Double loss) {
        if (loss == null) {
            award(0, measured + " was not measured");
        } else {
            award(
                    loss < 0.02 ? 25 : loss < 0.05 ? 15 : 0,
                    Units.format("%s %.2f%% is ", figure, 100 * loss)
                            + (loss < 0.02 ? "under 2%" : loss < 0.05 ? "under 5%" : "not under 5%"));
        }
    }

    private void compression(@Nullable Long bytes, @Nullable Long fp32Bytes) {
        if (bytes == null || fp32Bytes == null || bytes == 0) {
            award(0, "compression is unknown");
        } else {
            double factor = (double) fp32Bytes / bytes;
            boolean enough = Math.round(factor) >= 4;
            award(
                    enough ? 15 : 0,
                    Units.format("compression %.1fx rounds to ", factor) + (enough ? "4x or more" : "under 4x"));
        }
    }

    private void award(int points, String reason) {
        score += points;
        reasons.add(reason + " (+" + points + ")");
    }
}
