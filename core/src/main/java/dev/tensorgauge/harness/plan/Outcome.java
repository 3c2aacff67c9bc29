package dev.tensorgauge.harness.plan;

import dev.tensorgauge.report.Result;
import java.util.List;
import java.util.function.Consumer;

/** How one row ended. */
public sealed interface Outcome {
    RowKey key();

    Result row();

    /** The same outcome, with more said in its row. */
    Outcome with(Consumer<Row> change);

    default boolean endedBy(Failure.Kind kind) {
        return this instanceof Ended ended && ended.failure().kind() == kind;
    }

    /** A row with figures. */
    record Measured(RowKey key, Result row, Circumstances circumstances) implements Outcome {
        @Override
        public Measured with(Consumer<Row> change) {
            return new Measured(key, Row.changed(row, change), circumstances);
        }

        public Measured in(Meeting meeting) {
            return new Measured(key, row, circumstances.and(new Circumstances(List.of(meeting), 0, false)));
        }
    }

    /** A row that failed or was skipped. */
    record Ended(RowKey key, Result row, Failure failure) implements Outcome {
        public Ended(RowKey key, Failure failure) {
            this(key, Row.ended(key, failure.status(), failure.reason()), failure);
        }

        @Override
        public Ended with(Consumer<Row> change) {
            return new Ended(key, Row.changed(row, change), failure);
        }
    }
}
