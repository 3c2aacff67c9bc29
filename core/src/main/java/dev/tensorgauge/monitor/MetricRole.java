package dev.tensorgauge.monitor;

import java.util.Locale;
import java.util.regex.Pattern;

/** What a metric is, as far as its key tells. Only a loss can diverge: a learning rate or a counter is meant to rise. */
record MetricRole(boolean isLoss, boolean isOfValidation, boolean isGradient) {
    private static final Pattern LOSS =
            Pattern.compile("loss|perplexity|cross ?entropy|\\b(err|error|ppl|nll|r?mse|mae|xent)\\b");
    private static final Pattern ABOUT_A_LOSS = Pattern.compile("\\b(scaler?|weight|coef\\w*|count)\\b");
    private static final Pattern VALIDATION = Pattern.compile("\\b(val|valid\\w*|eval\\w*|test\\w*|dev|holdout)\\b");

    static MetricRole of(String key) {
        String words = words(key);
        return new MetricRole(
                LOSS.matcher(words).find() && !ABOUT_A_LOSS.matcher(words).find(),
                VALIDATION.matcher(words).find(),
                words.contains("grad") && words.contains("norm"));
    }

    /** Takes "valLoss", "val_loss" and "Val/Loss" to "val loss". */
    static String words(String name) {
        return name.replaceAll("(?<=\\p{Ll})(?=\\p{Lu})|\\P{L}+", " ").toLowerCase(Locale.ROOT);
    }

    boolean isTrainingLoss() {
        return isLoss && !isOfValidation;
    }
}
