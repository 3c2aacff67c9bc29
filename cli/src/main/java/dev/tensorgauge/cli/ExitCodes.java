package dev.tensorgauge.cli;

import dev.tensorgauge.report.BudgetCheck;
import dev.tensorgauge.report.Report;
import dev.tensorgauge.report.Result;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What a run's report means for a script. */
final class ExitCodes {
    private ExitCodes() {}

    /** For a suite, or one model: every row must have run, and every model must meet the budget. */
    static int ofEachModel(Report report) {
        if (report.summary().failed() > 0) {
            return Main.FAILED;
        }
        boolean broken =
                report.summary().models().stream().anyMatch(advice -> advice.budget() == BudgetCheck.Outcome.BROKEN);
        return broken ? Main.GATE_FAILED : report.ciFail() ? Main.UNDECIDED : Main.DONE;
    }

    /** For several models, of which one is enough. Each candidate is judged at its first row. */
    static int ofAChoice(Report report) {
        if (report.summary().choice() != null) {
            return Main.DONE;
        }
        Map<List<Object>, Result> firstRows = new HashMap<>();
        report.results().forEach(row -> firstRows.putIfAbsent(List.of(row.model(), row.variant()), row));
        return firstRows.values().stream()
                        .anyMatch(
                                row -> row.budget() != null && row.budget().outcome() == BudgetCheck.Outcome.UNDECIDED)
                ? Main.UNDECIDED
                : Main.GATE_FAILED;
    }
}
