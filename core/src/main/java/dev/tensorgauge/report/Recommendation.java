package dev.tensorgauge.report;

import java.util.List;

/** A row's score out of 100, with what earned each part of it. */
public record Recommendation(int score, String rating, List<String> reasons, boolean recommended) {
    public Recommendation {
        reasons = List.copyOf(reasons);
    }
}
