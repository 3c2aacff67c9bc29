package dev.tensorgauge.djl;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import ai.djl.Model;
import ai.djl.engine.Engine;
import ai.djl.metric.Metrics;
import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDList;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.types.Shape;
import ai.djl.nn.SequentialBlock;
import ai.djl.nn.core.Linear;
import ai.djl.training.DefaultTrainingConfig;
import ai.djl.training.EasyTrain;
import ai.djl.training.Trainer;
import ai.djl.training.dataset.ArrayDataset;
import ai.djl.training.listener.TrainingListenerAdapter;
import ai.djl.training.loss.Loss;
import ai.djl.training.optimizer.Optimizer;
import ai.djl.training.tracker.Tracker;
import dev.tensorgauge.monitor.Epoch;
import dev.tensorgauge.monitor.Finding;
import dev.tensorgauge.monitor.TrainingMonitor;
import dev.tensorgauge.monitor.TrainingSnapshot;
import dev.tensorgauge.profile.DeviceProbe;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** Troubles planted in a real loop on PyTorch. Pauses are many times a step's work, so a busy machine changes no finding. */
@EnabledOnOs(value = OS.LINUX, architectures = "amd64")
class MonitorListenerTest {
    private static final int BATCH = 16;
    private static final int STEPS_IN_AN_EPOCH = 50;

    private MonitorListener listener = new MonitorListener(TrainingMonitor.builder());
    private IntConsumer loading = step -> {};
    private IntConsumer computing = step -> {};
    private Tracker rate = Tracker.fixed(0.02f);
    private Consumer<Trainer> setUp = trainer -> {};
    private int validationSign = 1;
    private int step = 1;

    private static void pause(double millis) {
        LockSupport.parkNanos(Math.round(millis * 1e6));
    }

    private TrainingSnapshot train(int epochs) throws Exception {
        Engine.getInstance().setRandomSeed(1);
        DefaultTrainingConfig config = new DefaultTrainingConfig(Loss.l2Loss())
                .optOptimizer(Optimizer.sgd().setLearningRateTracker(rate).build())
                .addTrainingListeners(listener, new TrainingListenerAdapter() {
                    @Override
                    public void onTrainingBatch(Trainer trainer, BatchData data) {
                        loading.accept(++step);
                    }
                });
        try (Model model = Model.newInstance("line")) {
            model.setBlock(new SequentialBlock()
                    .add(Linear.builder().setUnits(1).build())
                    .add((NDList x) -> {
                        computing.accept(step);
                        return x;
                    }));
            NDManager manager = model.getNDManager();
            NDArray x = manager.randomNormal(new Shape(BATCH * STEPS_IN_AN_EPOCH, 4));
            NDArray y = x.sum(new int[] {1}, true)
                    .add(manager.randomNormal(new Shape(BATCH * STEPS_IN_AN_EPOCH, 1))
                            .mul(0.1));
            try (Trainer trainer = model.newTrainer(config)) {
                setUp.accept(trainer);
                trainer.initialize(new Shape(BATCH, 4));
                EasyTrain.fit(
                        trainer,
                        epochs,
                        data(x, y),
                        data(x.get(":32"), y.get(":32").mul(validationSign)));
            }
        }
        return listener.monitor().snapshot();
    }

    private static ArrayDataset data(NDArray x, NDArray y) {
        return new ArrayDataset.Builder()
                .setData(x)
                .optLabels(y)
                .setSampling(BATCH, true)
                .build();
    }

    private static Finding found(TrainingSnapshot run, Finding.Kind kind) {
        assertThat(run.findings()).as(run.toString()).extracting(Finding::kind).contains(kind);
        return run.findings().stream()
                .filter(each -> each.kind() == kind)
                .findFirst()
                .orElseThrow();
    }

    @Test
    void stepsSectionsLossesAndEpochsAreTheTrainers() throws Exception {
        Metrics own = new Metrics();
        setUp = trainer -> trainer.setMetrics(own);
        TrainingSnapshot run = train(3);

        assertThat(run.steps()).isEqualTo(150);
        assertThat(run.samples()).isEqualTo(150 * BATCH);
        Map.of("forward", "forward", "backward", "backward")
                .forEach((section, timing) -> assertThat(run.sections()
                                .stats(section)
                                .orElseThrow()
                                .total()
                                .toNanos())
                        .isEqualTo(own.getMetric(timing).stream()
                                .mapToLong(each -> each.getValue().longValue())
                                .sum()));
        assertThat(run.sections().stats("optimizer").orElseThrow().count()).isEqualTo(150);
        assertThat(run.epochs())
                .extracting(Epoch::number, Epoch::lastStep)
                .containsExactly(tuple(1, 50L), tuple(2, 100L), tuple(3, 150L));
        // Half the square of the noise that no line can fit.
        assertThat(run.epochs().get(2).means().get("validation_loss")).isBetween(0.002, 0.05);
    }

    @Test
    void aLossThatDivergesAndOverflows() throws Exception {
        rate = update -> update < 60 ? 0.05f : 3;
        assertThat(train(4).findings())
                .extracting(Finding::kind)
                .contains(Finding.Kind.DIVERGING, Finding.Kind.NON_FINITE);
    }

    @Test
    void validationThatTurnsUp() throws Exception {
        rate = Tracker.fixed(0.002f);
        validationSign = -1;
        found(train(12), Finding.Kind.OVERFITTING);
    }

    @Test
    @Tag("slow")
    void aHealthyLoopHasNoFinding() throws Exception {
        computing = any -> pause(30);
        assertThat(train(4).findings()).isEmpty();
    }

    @Test
    @Tag("slow")
    void aSlowLoader() throws Exception {
        computing = any -> pause(10);
        loading = any -> pause(20);
        assertThat(found(train(2), Finding.Kind.INPUT_BOUND).message()).contains("between steps");
    }

    @Test
    @Tag("slow")
    void aStallEveryFortySteps() throws Exception {
        computing = at -> pause(at % 40 == 0 ? 400 : 15);
        Finding stalls = found(train(4), Finding.Kind.STALLS);
        assertThat(stalls.steps()).contains(40L, 80L, 120L, 160L);
        assertThat(stalls.subject()).isEqualTo("forward");
    }

    @Test
    @Tag("slow")
    void aRunThatSlows() throws Exception {
        computing = at -> pause(10 + at / 5.0);
        assertThat(found(train(4), Finding.Kind.SLOWING).message()).contains("'forward'");
    }

    @Test
    @Tag("slow")
    void arraysThatAreNeverClosed() throws Exception {
        try (NDManager forgotten = NDManager.newBaseManager()) {
            computing = any -> {
                forgotten.ones(new Shape(1 << 19));
                pause(50);
            };
            assertThat(found(train(5), Finding.Kind.LEAK).subject()).isEqualTo("native");
        }
    }

    /** Garbage keeps the collector running, as it does in any real loop. */
    @Test
    @Tag("slow")
    void aListThatKeepsSomethingOfEachStep() throws Exception {
        List<byte[]> kept = new ArrayList<>(List.of(new byte[0]));
        computing = any -> {
            kept.add(new byte[400 << 10]);
            IntStream.range(0, 100).forEach(piece -> kept.set(0, new byte[100 << 10]));
            pause(50);
        };
        assertThat(train(8).findings())
                .extracting(Finding::kind, Finding::subject)
                .contains(tuple(Finding.Kind.LEAK, "heap"));
    }

    /** The loop is real, but the device's figure is given, since no GPU is at hand. */
    @Test
    @Tag("slow")
    void aDeviceWithLittleToDo() throws Exception {
        listener = new MonitorListener(TrainingMonitor.builder().device(new DeviceProbe() {
            @Override
            public String name() {
                return "idle";
            }

            @Override
            public OptionalDouble utilization() {
                return OptionalDouble.of(0.125);
            }
        }));
        computing = any -> pause(50);
        assertThat(found(train(5), Finding.Kind.IDLE_DEVICE).message()).contains("busy 12.5%");
    }
}
