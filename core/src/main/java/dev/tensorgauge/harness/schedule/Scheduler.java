package dev.tensorgauge.harness.schedule;

import static java.util.Objects.requireNonNull;

import dev.tensorgauge.harness.measure.ForkMerge;
import dev.tensorgauge.harness.plan.Candidate;
import dev.tensorgauge.harness.plan.Deadline;
import dev.tensorgauge.harness.plan.Failure;
import dev.tensorgauge.harness.plan.Meeting;
import dev.tensorgauge.harness.plan.Outcome;
import dev.tensorgauge.harness.plan.RowKey;
import dev.tensorgauge.report.Status;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Measures every row of some candidates, so that the rows which will be compared take turns.
 *
 * <p>The rows that will be compared are those of one shape and load. So the candidates are loaded side by side, as a
 * {@link Group}, and go through the shapes together: at each, all are warmed up, and then they play {@link Rounds}. With
 * several forks, all of that is done again in fresh JVMs, and a row is complete when its last fork has measured it.
 *
 * <p>Four things break a group up. Memory may not hold all the candidates; the time budget may not last to get them all
 * ready; a worker may crash or hang; and a resumed run may have measured some rows already. In each case the rows that
 * are still owed form another group, and the reference joins it as a guest: it takes turns, and its own figures are
 * thrown away. That would make calls that the user did not count, so with a given count there is no guest, and those
 * rows are not paired with the reference.
 *
 * <p>A row that fails to load or prepare beside others, or runs out of memory there, may only be unable to share the
 * process. It is tried again alone, at the end, and only a failure then is its own.
 */
final class Scheduler {
    private static final String MEASURED_ALONE =
            "it could not run beside another variant, so it was measured alone, and is not paired";

    private final Run run;
    private final List<Candidate> candidates;
    private final Candidate reference;
    private final Map<RowKey, Outcome> settled = new HashMap<>();
    private final Map<RowKey, List<Outcome.Measured>> ofEachFork = new HashMap<>();
    private final Set<RowKey> announced = new HashSet<>();
    private final Set<RowKey> crowdedOut = new HashSet<>();

    /** The rows that the present fork has yet to measure. */
    private final Set<RowKey> owed = new HashSet<>();

    private int fork;

    private Scheduler(Run run, List<Candidate> candidates) {
        this.run = run;
        this.candidates = candidates;
        reference = candidates.get(0);
    }

    /** An outcome for each row, in the candidates' order. */
    static List<Outcome> measure(Run run, List<Candidate> candidates) {
        return new Scheduler(run, candidates).measureAll();
    }

    static Stream<RowKey> rowsOf(List<Candidate> candidates) {
        return candidates.stream()
                .flatMap(candidate -> candidate.rows().stream())
                .distinct();
    }

    private List<Outcome> measureAll() {
        candidates.forEach(candidate -> candidate.rows().forEach(row -> settleIfKnown(candidate, row)));
        boolean takesTurns =
                run.plan.conduct().takesTurns() && rowsOf(candidates).anyMatch(Scheduler::canTakeTurns);
        int forks = candidates.stream().mapToInt(Scheduler::instancesOf).max().orElseThrow();
        for (fork = 0; fork < forks; fork++) {
            rowsOf(candidates.stream().filter(each -> instancesOf(each) > fork).toList())
                    .filter(row -> !settled.containsKey(row))
                    .filter(row -> ofEachFork.getOrDefault(row, List.of()).size() <= fork)
                    .forEach(owed::add);
            while (takesTurns && rowsOf(candidates).anyMatch(this::isOwedAmongOthers)) {
                measureAGroup();
            }
            candidates.forEach(this::measureAlone);
        }
        return rowsOf(candidates).map(row -> requireNonNull(settled.get(row))).toList();
    }

    private static int instancesOf(Candidate candidate) {
        return Math.max(1, candidate.forking().count());
    }

    /** An open loop's queue must be left to grow, and so can't be stopped for another row's turn. */
    private static boolean canTakeTurns(RowKey row) {
        return row.traffic() == null || row.traffic().rate() == null;
    }

    private boolean isOwedAmongOthers(RowKey row) {
        return owed.contains(row) && !crowdedOut.contains(row);
    }

    /** Settles a row that an earlier run finished, or that its model refuses. */
    private void settleIfKnown(Candidate candidate, RowKey row) {
        Optional<Outcome> known = run.journal.earlier(row);
        ofEachFork.put(row, new ArrayList<>(known.isPresent() ? List.of() : run.journal.earlierForks(row)));
        try {
            candidate.check(row);
        } catch (RuntimeException refusal) {
            Failure failure = Failure.whileSettingUp("loading failed: ", refusal);
            boolean impossible = failure.isBadInput() && candidate.refusal() == null;
            known = known.or(() -> Optional.of(new Outcome.Ended(
                    row,
                    impossible ? new Failure(Failure.Kind.IMPOSSIBLE, failure.reason(), true, refusal) : failure)));
        }
        if (known.isPresent() && settled.putIfAbsent(row, known.get()) == null) {
            announce(row);
            run.listeners.completedWithoutRunning(known.get().row());
        }
    }

    private void measureAGroup() {
        List<Candidate> waiting = candidates.stream()
                .filter(candidate -> candidate.rows().stream().anyMatch(this::isOwedAmongOthers))
                .toList();
        Deadline forLoading = run.deadline.halfway();
        try (Group group = new Group(run, fork)) {
            if (!waiting.contains(reference) && reference.rows().stream().anyMatch(this::mayBeAGuest)) {
                load(group, reference);
            }
            for (Candidate candidate : waiting) {
                if (forLoading.hasPassed() && group.members().size() > 1) {
                    break;
                }
                boolean isSecond = group.members().size() == 1;
                // One that finds no place even beside a single other will find none in any group.
                if (!(group.hasRoom() && load(group, candidate)) && isSecond) {
                    crowdedOut.addAll(candidate.rows());
                }
            }
            measureShapes(group, this::isOwedAmongOthers);
        }
    }

    private void measureAlone(Candidate candidate) {
        while (candidate.rows().stream().anyMatch(owed::contains)) {
            try (Group group = new Group(run, fork)) {
                load(group, candidate);
                measureShapes(group, owed::contains);
            }
        }
    }

    private boolean mayBeAGuest(RowKey referenceRow) {
        return reference.job().pacing().iterations() == null
                && run.plan.conduct().hooks().measurementRule() == null
                && canTakeTurns(referenceRow)
                && !crowdedOut.contains(referenceRow)
                && !(settled.get(referenceRow) instanceof Outcome.Ended);
    }

    /** Returns whether it joined. If it was the first, and so failed by itself, its rows end with that failure. */
    private boolean load(Group group, Candidate candidate) {
        boolean isFirst = group.members().isEmpty();
        try {
            run.deadline.requireTimeLeft();
            candidate.rows().stream()
                    .filter(row -> isFirst && owed.contains(row))
                    .limit(1)
                    .forEach(this::announce);
            group.load(candidate);
            return true;
        } catch (Failure failure) {
            if (isFirst || failure.status() == Status.SKIPPED) {
                candidate.rows().stream().filter(owed::contains).forEach(row -> end(candidate, row, failure));
            }
            return false;
        }
    }

    private void measureShapes(Group group, Predicate<RowKey> isDue) {
        int shapes =
                candidates.stream().mapToInt(each -> each.rows().size()).max().orElseThrow();
        for (int shape = 0; shape < shapes; shape++) {
            int at = shape;
            Function<Group.Member, RowKey> rowOf =
                    member -> member.candidate().rows().get(at);
            List<Group.Member> due = group.members().stream()
                    .filter(member -> isDue.test(rowOf.apply(member)))
                    .toList();
            if (due.stream().map(rowOf).anyMatch(Scheduler::canTakeTurns)) {
                List<Group.Member> withGuest = group.members().stream()
                        .filter(member -> due.contains(member)
                                || (member.candidate().equals(reference) && mayBeAGuest(rowOf.apply(member))))
                        .toList();
                measureTogether(withGuest, at, group);
            } else {
                due.forEach(member -> measureTogether(List.of(member), at, group));
            }
            group.dropLost();
        }
    }

    private void measureTogether(List<Group.Member> members, int shape, Group group) {
        Map<OpenRow, Candidate> rows = new LinkedHashMap<>();
        Deadline forWarming = run.deadline.halfway();
        for (Group.Member member : members) {
            if (forWarming.hasPassed() && rows.keySet().stream().anyMatch(row -> owed.contains(row.key))) {
                break;
            }
            RowKey key = member.candidate().rows().get(shape);
            try {
                run.deadline.requireTimeLeft();
                announce(key);
                OpenRow row = new OpenRow(member.worker(), key, run.listeners.about(key.label()));
                rows.put(row, member.candidate());
                row.openAndWarmUp(members.size() > 1);
            } catch (Failure stopped) {
                end(member.candidate(), key, stopped);
            }
        }
        List<String> warnings = new ArrayList<>();
        Rounds rounds = new Rounds(List.copyOf(rows.keySet()), run.order);
        rounds.shareAProcessor(warnings::add);
        rounds.playSweep(reference.job().pacing(), run.plan.conduct().hooks());

        String id = UUID.randomUUID().toString();
        Optional<OpenRow> ofReference = rows.keySet().stream()
                .filter(row -> reference.rows().contains(row.key))
                .findFirst();
        rows.forEach((row, candidate) -> {
            Meeting meeting = new Meeting(
                    id,
                    row.turnNanos,
                    ofReference.map(open -> open.key).orElse(null),
                    ofReference.map(open -> open.turnNanos).orElse(List.of()));
            finish(candidate, row, meeting, warnings, group.members().size() > 1);
        });
    }

    private void finish(
            Candidate candidate, OpenRow row, Meeting meeting, List<String> warnings, boolean besideOthers) {
        try {
            Outcome.Measured measured = owed.contains(row.key) ? row.finish(true) : null;
            Optional<Failure> closing = row.close();
            if (closing.isPresent() && closing.get().status() == Status.FAILED) {
                throw closing.get();
            }
            if (measured != null) {
                add(candidate, measured.in(meeting).with(changed -> changed.warnings.addAll(warnings)));
            }
        } catch (Failure failure) {
            row.close();
            boolean lacksSharedMemory = failure.kind() == Failure.Kind.LACK_OF_OTHER_MEMORY
                    || (candidate.forking().count() == 0 && failure.kind() == Failure.Kind.LACK_OF_HEAP);
            if (besideOthers && failure.status() == Status.FAILED && (!row.wasOpened() || lacksSharedMemory)) {
                crowdedOut.add(row.key);
            } else {
                // It is no longer the input that is at fault, once the model has been loaded.
                end(candidate, row.key, new Failure(failure.kind(), failure.reason(), false, failure.getCause()));
            }
        }
    }

    private void add(Candidate candidate, Outcome.Measured measured) {
        owed.remove(measured.key());
        List<Outcome.Measured> forks = ofEachFork.computeIfAbsent(measured.key(), unseen -> new ArrayList<>());
        forks.add(measured);
        if (forks.size() == instancesOf(candidate)) {
            settle(candidate, merged(forks));
        } else {
            run.journal.recordFork(measured);
        }
    }

    private Outcome.Measured merged(List<Outcome.Measured> forks) {
        boolean wasAlone = crowdedOut.contains(forks.get(0).key());
        return ForkMerge.of(forks).with(row -> row.warnings.addAll(wasAlone ? List.of(MEASURED_ALONE) : List.of()));
    }

    /** A row that some forks had measured before the run was stopped keeps what they found. */
    private void end(Candidate candidate, RowKey row, Failure failure) {
        if (!owed.remove(row)) {
            return;
        }
        List<Outcome.Measured> forks = ofEachFork.getOrDefault(row, List.of());
        String ifOutOfHeap = candidate.forking().ifOutOfHeap();
        if (failure.status() == Status.SKIPPED && !forks.isEmpty()) {
            String warning =
                    "only " + forks.size() + " of " + instancesOf(candidate) + " forks ran: " + failure.reason();
            settle(candidate, merged(forks).with(changed -> changed.warnings.add(warning)));
        } else if (failure.kind() == Failure.Kind.LACK_OF_HEAP && ifOutOfHeap != null) {
            settle(candidate, new Outcome.Ended(row, Failure.of(Failure.Kind.OVER_CHOSEN_HEAP, ifOutOfHeap)));
        } else {
            settle(candidate, new Outcome.Ended(row, failure));
        }
    }

    private void settle(Candidate candidate, Outcome outcome) {
        Outcome whole = outcome.with(row -> {
            row.warnings.addAll(candidate.warnings());
            Optional.ofNullable(run.plan.goals().textSource()).ifPresent(source -> row.inputs.add(0, source));
        });
        settled.put(whole.key(), whole);
        ofEachFork.remove(whole.key());
        announce(whole.key());
        run.journal.record(whole, run.environment());
        run.listeners.completed(whole.row());
    }

    private void announce(RowKey row) {
        if (announced.add(row)) {
            run.listeners.started(row.label());
        }
    }
}
