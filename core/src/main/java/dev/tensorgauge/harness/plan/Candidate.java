package dev.tensorgauge.harness.plan;

import dev.tensorgauge.model.Model;
import dev.tensorgauge.model.Variant;
import dev.tensorgauge.run.ForkOptions;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One variant of one model, and its rows.
 *
 * @param rows one for each shape and load of the run, in the same order for every candidate; shapes that are alike to
 *     this model give the same row twice
 * @param warnings what each of its rows must tell, such as a fallback
 * @param isAddedBaseline whether it is there only to be compared with, and so is exempt from the budget
 * @param refusal why the model could not even be planned, in a run that goes on without it
 */
public record Candidate(
        Model model,
        Variant variant,
        List<RowKey> rows,
        Job job,
        Forking forking,
        List<String> warnings,
        boolean isAddedBaseline,
        @Nullable RuntimeException refusal) {

    /**
     * In how many fresh JVMs it runs, where 0 is this one.
     *
     * @param ifOutOfHeap the reason to skip a row, where the run sized the heap and so running out of it is an answer
     */
    public record Forking(
            int count, ForkOptions options, @Nullable String ifOutOfHeap) {}

    /** Throws {@link IllegalArgumentException} if the model can't run this row. */
    public void check(RowKey row) {
        if (refusal != null) {
            throw refusal;
        }
        model.check(variant, row.shape());
    }

    /** The same variant at other rows, as a search tries it. */
    public Candidate at(List<RowKey> rows, Job job, Forking forking) {
        return new Candidate(model, variant, rows, job, forking, warnings, isAddedBaseline, refusal);
    }
}
