package dev.tensorgauge.junit;

import static java.util.stream.Collectors.joining;

import dev.tensorgauge.Comparison;
import dev.tensorgauge.model.Precision;
import dev.tensorgauge.report.BudgetCheck;
import dev.tensorgauge.report.Report;
import dev.tensorgauge.report.Result;
import dev.tensorgauge.run.Budget;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.Predicate;

/** Assertions on every row of a report, or on those that {@link #where} has picked. */
public final class ReportAssert extends EvidenceAssert<ReportAssert, Report> {
    private Predicate<Result> picked = row -> true;

    ReportAssert(Report report) {
        super(report, ReportAssert.class);
    }

    /** Narrows the assertions that follow. If no row is left, they fail. */
    public ReportAssert where(Predicate<Result> condition) {
        picked = picked.and(condition);
        return this;
    }

    public ReportAssert at(Precision precision) {
        return where(row -> precision.name().equals(row.precision()));
    }

    /** Limits such as "p95&lt;20ms,rss&lt;512MB"; see {@link Budget}. A percentile from too few calls is inconclusive. */
    public ReportAssert meetsBudget(String limits) {
        Budget budget = Budget.parse(limits);
        Report report = pickedRows();
        BudgetCheck.Outcome worst = BudgetCheck.worstOf(
                        report.results().stream().map(budget::check).toList())
                .outcome();
        if (worst == BudgetCheck.Outcome.MET) {
            return this;
        }
        String evidence = report.results().stream()
                .flatMap(row -> budget.check(row).reasons().stream().map(reason -> row.label() + ": " + reason + "\n"))
                .collect(joining("", "", "\n" + report));
        if (worst == BudgetCheck.Outcome.BROKEN) {
            throw refutation("every row to meet " + budget, evidence);
        }
        inconclusive("that every row meets " + budget, evidence);
        return this;
    }

    public ReportAssert hasPercentileUnder(double percentile, Duration limit) {
        return meetsBudget("p" + plain(percentile) + "<" + plain(limit.toNanos() / 1e6) + "ms");
    }

    /** One minus the loss against fp32, as a fraction; the run must have measured accuracy. */
    public ReportAssert hasAccuracyOver(double fraction) {
        return meetsBudget("accuracy>" + plain(fraction));
    }

    /** The main metric of the run's labelled data. It is inconclusive while its interval spans the value. */
    public ReportAssert hasQualityOver(double value) {
        return meetsBudget("quality>" + plain(value));
    }

    /** Any metric by its name, your own included. */
    public ReportAssert hasQualityOver(String metric, double value) {
        return meetsBudget("quality." + metric + ">" + plain(value));
    }

    /** The share of the reference's quality that was lost, as a fraction. */
    public ReportAssert hasDropUnder(double fraction) {
        return meetsBudget("drop<" + plain(fraction));
    }

    /** Against a report that was saved as JSON, at a threshold of 5%. */
    public ReportAssert isNotSlowerThan(Path baseline) {
        return isNotSlowerThan(Report.load(baseline), 0.05);
    }

    /** In latency, and in memory, accuracy and quality where the baseline has them. A row that is now missing is inconclusive. */
    public ReportAssert isNotSlowerThan(Report baseline, double threshold) {
        requireNoRegression(Comparison.ofReports(narrowed(baseline), pickedRows())
                .threshold(threshold)
                .run());
        return this;
    }

    private Report pickedRows() {
        isNotNull();
        Report report = narrowed(actual);
        if (report.results().isEmpty()) {
            throw refutation("at least one row to assert on", actual);
        }
        return report;
    }

    private Report narrowed(Report report) {
        return new Report(
                report.timestamp(),
                report.environment(),
                report.ciFail(),
                report.summary(),
                report.results().stream().filter(picked).toList(),
                report.provenance());
    }

    private static String plain(double value) {
        return BigDecimal.valueOf(value).stripTrailingZeros().toPlainString();
    }
}
