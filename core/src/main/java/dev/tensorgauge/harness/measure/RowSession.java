package dev.tensorgauge.harness.measure;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import dev.tensorgauge.harness.plan.CallOutput;
import dev.tensorgauge.harness.plan.Circumstances;
import dev.tensorgauge.harness.plan.Deadline;
import dev.tensorgauge.harness.plan.Failure;
import dev.tensorgauge.harness.plan.Job;
import dev.tensorgauge.harness.plan.Outcome;
import dev.tensorgauge.harness.plan.Pacing;
import dev.tensorgauge.harness.plan.Pooling;
import dev.tensorgauge.harness.plan.Row;
import dev.tensorgauge.harness.plan.RowKey;
import dev.tensorgauge.internal.Host;
import dev.tensorgauge.internal.Optionals;
import dev.tensorgauge.model.LoadedModel;
import dev.tensorgauge.model.OpTime;
import dev.tensorgauge.model.Role;
import dev.tensorgauge.profile.LoadTimes;
import dev.tensorgauge.profile.NanoClock;
import dev.tensorgauge.report.Latency;
import dev.tensorgauge.report.Memory;
import dev.tensorgauge.report.Warmup;
import dev.tensorgauge.run.StoppingRule;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryMXBean;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** One row, from its first call to its result: a warm-up, then one turn or many, and then a look inside. */
public final class RowSession {
    // OpenMP's threads, which spin for longer than most, go to sleep after 0.2 s.
    private static final long MOST_IDLE_WAIT_NANOS = 250_000_000L;
    private static final int MOST_VAIN_WAITS = 3;
    private static final int CAPPED_WARMUP = 3;

    private final LoadedModel model;
    private final RowKey key;
    private final Context context;
    private final Callers callers;
    private final Row row;
    private final long origin;
    private final ClosedLoop warmup;
    private final Loop loop;
    private final MachineWatch machine;
    private final Optional<DeviceWatch> device;
    private final List<Probe> probes;
    private int vainWaits;

    RowSession(LoadedModel model, LoadTimes loadTimes, RowKey key, Callers callers, Context context) {
        this.model = model;
        this.key = key;
        this.callers = callers;
        this.context = context;
        row = new Row(key);
        row.compute = model.compute().orElse(null);
        row.load = loadTimes;
        row.prepareMs = callers.first().prepareNanos() / 1e6;
        row.warnings.addAll(model.warnings());
        row.warnings.addAll(Diagnostics.ofThisJvm());
        row.warnings.addAll(CallerThread.warnings());
        origin = context.clock().nanoTime();
        warmup = new ClosedLoop(
                callers, requireNonNullElseGet(context.hooks().warmupRule(), this::usualWarmup), 0, true, context);
        loop = measuringLoop();
        machine = new MachineWatch(loop, context);
        device = model.device()
                .map(probe ->
                        new DeviceWatch(probe, context.clock(), key.shape().batchSize()));
        probes = Stream.<Probe>concat(Stream.of(machine), device.stream()).toList();
    }

    /** Waiting for a steady state could use up all that a capped server allows. */
    private StoppingRule usualWarmup() {
        Pacing pacing = context.job().pacing();
        return pacing.warmup() == null && callers.server != null && callers.server.isCapped()
                ? StoppingRule.exactly(CAPPED_WARMUP)
                : pacing.warmupRule();
    }

    private Loop measuringLoop() {
        Job job = context.job();
        Pacing pacing =
                job.replays() ? job.pacing().needing(callers.first().workload().poolSize()) : job.pacing();
        if (key.traffic() != null) {
            return new LoadLoop(callers, key.traffic(), key.shape().batchSize(), pacing, context);
        }
        StoppingRule own = context.hooks().measurementRule();
        long capNanos = own == null && pacing.iterations() == null ? pacing.capNanos() : 0;
        return new ClosedLoop(callers, requireNonNullElseGet(own, pacing::measurementRule), capNanos, false, context);
    }

    private boolean isStuck() {
        return loop instanceof LoadLoop load && load.isStuck();
    }

    /** Returns the pace of its last window. */
    public Turn.Times warmUp(boolean amongOthers, Progress progress) throws Exception {
        warmup.take(Turn.WHOLE, left -> progress.report("warming up", left));
        Tally calls = warmup.tally();
        boolean endedEarly = warmup.warnOfItsEnd(row, false);
        boolean judged =
                context.hooks().warmupRule() != null || context.job().pacing().warmup() == null;
        row.warmup = new Warmup(
                warmup.calls(),
                warmup.elapsed().toNanos() / 1e6,
                judged ? !endedEarly : null,
                calls.log.samples(origin));
        row.firstCallMs = warmup.calls() == 0 ? null : calls.log.firstMs();
        if (callers.server != null && calls.failures() > 0) {
            row.warnings.add(calls.failures() + " requests of the warm-up failed" + calls.details());
        }
        callers.beginAfresh();
        if (amongOthers) {
            waitUntilIdle();
        }
        List<StoppingRule.Window> windows = warmup.windows();
        StoppingRule.Window last = windows.isEmpty() ? null : windows.get(windows.size() - 1);
        double median = last == null ? 0 : last.medianNanos();
        double pace = last == null ? 0 : Math.max(median, (double) last.nanos() / last.calls());
        // The warm-up called one at a time, and each caller needs that many calls.
        long least = key.traffic() == null ? 0 : LoadLoop.leastTurnNanos(median * callers.all.size());
        return forTheDevice(new Turn.Times(median, pace, least, true, true));
    }

    private Turn.Times forTheDevice(Turn.Times times) {
        return device.isPresent() ? times.lastingAtLeast(DeviceWatch.LEAST_NANOS * 11 / 10) : times;
    }

    public Turn.Times take(Turn turn, Progress progress) throws Exception {
        if (turn.settles() && loop instanceof ClosedLoop closed) {
            closed.settle();
        }
        long before = loop.calls();
        probes.forEach(Probe::turnBegins);
        Turn.Times times = loop.take(turn, left -> {
            device.ifPresent(DeviceWatch::look);
            progress.report("measuring", left);
        });
        probes.forEach(probe -> probe.turnEnded(loop.calls() - before));
        if (!turn.equals(Turn.WHOLE)) {
            waitUntilIdle();
        }
        return forTheDevice(times);
    }

    /** A runtime's threads spin for a while after a call, and would slow whichever row is next. */
    private void waitUntilIdle() throws InterruptedException {
        if (!context.hooks().isRealTime() || vainWaits == MOST_VAIN_WAITS) {
            return;
        }
        Deadline patience = new Deadline(NanoClock.SYSTEM, MOST_IDLE_WAIT_NANOS);
        while (Host.threadsAtWork() > 1 && !patience.hasPassed()) {
            Thread.sleep(1);
        }
        vainWaits = patience.hasPassed() ? vainWaits + 1 : 0;
        if (vainWaits == MOST_VAIN_WAITS) {
            row.warnings.add("other threads of the JVM stayed busy between turns, and may have slowed the other rows;"
                    + " stop them, or don't take turns");
        }
    }

    public List<CallOutput> outputs() throws Exception {
        return callers.first().outputs();
    }

    /** {@code profilesInPlace} says that the breakdown's calls can be made now, on the row's own workload. */
    public Outcome.Measured finish(boolean inDetail, boolean profilesInPlace) throws Exception {
        loop.report(row);
        SampleLog log = loop.tally().log;
        if (log.count() == 0) {
            if (context.deadline().hasPassed()) {
                throw Failure.outOfTime();
            }
            throw new IllegalStateException(
                    "the measurement rule stopped before the first call; let it make one or more");
        }
        long calls = Math.max(1, loop.calls());
        row.memory = callers.server == null ? memory(calls, inDetail) : null;
        callers.tokens().ifPresent(tokens -> tokens.report(row));
        row.replay = callers.first().workload().replay(calls).orElse(null);
        row.measured(log.stats().orElseThrow(), log.samples(origin));
        row.tail = callers.server == null ? log.tail() : null;
        row.firstCallMs = requireNonNullElse(row.firstCallMs, log.firstMs());
        probes.forEach(probe -> probe.report(row));
        warn(requireNonNull(row.latency));
        judgeInputsAndResults(row.latency);
        if (inDetail) {
            warnOfShape(log, row.latency);
        }
        lookInside(
                inDetail && profilesInPlace && !isStuck() && !context.deadline().hasPassed());
        boolean asynchronous = callers.first().workload().isAsynchronous();
        return new Outcome.Measured(key, row.build(), new Circumstances(List.of(), machine.shareLost(), asynchronous));
    }

    private void warn(Latency latency) {
        int texts = context.job().texts().size();
        if (row.replay != null && row.replay.texts() < texts) {
            row.warnings.add("only the first " + row.replay.texts() + " of " + texts
                    + " texts were timed; make more calls, or shuffle the texts");
        }
        // Some are known only from the calls.
        row.warnings.addAll(model.warnings());
        if (context.hooks().isRealTime()) {
            row.warnings.addAll(Diagnostics.ofThrottling(loop.tally().wasThrottled()));
            row.warnings.addAll(Diagnostics.ofClock(latency.p50(), Diagnostics.systemClockCostNanos()));
        }
    }

    private void judgeInputsAndResults(Latency latency) throws Exception {
        Caller<?> first = callers.first();
        Pooling pooling = context.job().pooling();
        callers.all.forEach(caller -> caller.tellOfResults(row));
        first.workload().doubts().forEach(row::doubt);
        row.inputs.addAll(first.workload().inputSources());
        if (!first.workload().makesFreshInputs()) {
            if (pooling.size() != null) {
                row.warnings.add("this model chooses its own inputs, so the pool that was asked for was not used");
            }
        } else if (pooling.isFresh() && key.traffic() != null) {
            row.warnings.add(
                    "callers made a fresh input between calls, which lowers the rate that they can serve; a large inputPool(n) doesn't");
        } else if (pooling.isChecked() && row.doubts.isEmpty() && !isStuck()) {
            callers.asTheFirst(() -> PoolCheck.doubtOf(first, 1e6 * latency.p50(), context))
                    .ifPresent(row::doubt);
        }
    }

    private void warnOfShape(SampleLog log, Latency latency) {
        if (row.replay == null && (key.traffic() == null || key.traffic().rate() == null)) {
            row.warnings.addAll(Diagnostics.ofSeries(log.durationsMs()));
        }
        long stall = Math.max(
                warmup.tally().log.slowestOnceWithin(2e6 * latency.p50()),
                loop instanceof ClosedLoop closed ? closed.slowestLeftOut() : 0);
        row.warnings.addAll(Diagnostics.ofStall(stall, latency));
    }

    private Memory memory(long calls, boolean inDetail) {
        // What making inputs allocates can't be told from what the calls do.
        Long allocated = callers.first().pool().isFresh() ? null : loop.tally().allocatedBytes();
        MemoryMXBean heap = ManagementFactory.getMemoryMXBean();
        Long peak = Host.resident().peak();
        long committed = heap.getHeapMemoryUsage().getCommitted();
        Long live = null;
        if (context.isFork() && inDetail) {
            heap.gc();
            live = heap.getHeapMemoryUsage().getUsed();
        }
        long[] caches = callers.all.stream()
                .flatMapToLong(caller -> caller.workload().kvCacheBytes().stream())
                .toArray();
        return new Memory(
                Optionals.boxed(model.weightsBytes()),
                caches.length == 0 ? null : Arrays.stream(caches).sum(),
                peak,
                context.isFork() ? Memory.FORK : Memory.PROCESS,
                Optionals.boxed(model.nativeBytes()),
                allocated == null ? null : (double) allocated / calls,
                live,
                committed,
                machine.gcPauses());
    }

    private void lookInside(boolean profiles) throws Exception {
        List<OpTime> ops =
                profiles ? callers.asTheFirst(() -> BreakdownPass.run(callers.first(), context.pulse())) : List.of();
        if (!ops.isEmpty()) {
            callers.tokens()
                    .ifPresent(log -> log.profile.addGemm(
                            BreakdownPass.gemm(ops, Role.ATTENTION_PROJECTION),
                            BreakdownPass.gemm(ops, Role.FFN),
                            BreakdownPass.gemm(ops, Role.LM_HEAD)));
        }
        row.warnings.addAll(BreakdownPass.doubts(ops, requireNonNull(row.latency), row.device != null));
        row.generate = callers.tokens().flatMap(log -> log.profile.snapshot()).orElse(null);
        row.breakdown = ops.isEmpty()
                ? null
                : BreakdownPass.summarize(ops, model.limits().orElse(null), row.generate);
    }
}
