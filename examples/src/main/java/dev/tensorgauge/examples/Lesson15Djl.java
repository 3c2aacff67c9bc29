package dev.tensorgauge.examples;

import ai.djl.Model;
import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.types.Shape;
import ai.djl.nn.Activation;
import ai.djl.nn.SequentialBlock;
import ai.djl.nn.core.Linear;
import ai.djl.training.DefaultTrainingConfig;
import ai.djl.training.EasyTrain;
import ai.djl.training.Trainer;
import ai.djl.training.dataset.ArrayDataset;
import ai.djl.training.loss.Loss;
import ai.djl.training.optimizer.Optimizer;
import ai.djl.training.tracker.Tracker;
import dev.tensorgauge.djl.MonitorListener;
import dev.tensorgauge.monitor.TrainingMonitor;
import java.util.concurrent.locks.LockSupport;

/** Trains a network with DJL and PyTorch, on a loader that is too slow. Three lines add the monitor, which says so. */
public final class Lesson15Djl {
    private static final int BATCH = 32;

    public static void main(String[] arguments) throws Exception {
        // Before DJL starts: it would otherwise ask a cloud's metadata address where it runs, and report that.
        System.setProperty("OPT_OUT_TRACKING", "true");
        System.setProperty("ai.djl.offline", "true");

        DefaultTrainingConfig config = new DefaultTrainingConfig(Loss.l2Loss())
                .optOptimizer(Optimizer.adam()
                        .optLearningRateTracker(Tracker.fixed(0.01f))
                        .build());
        MonitorListener listener = new MonitorListener(TrainingMonitor.builder().liveLine()); // 1
        config.addTrainingListeners(listener); // 2

        try (Model model = Model.newInstance("waves", "PyTorch")) {
            model.setBlock(new SequentialBlock()
                    .add(Linear.builder().setUnits(64).build())
                    .add(Activation.reluBlock())
                    .add(Linear.builder().setUnits(1).build()));
            try (Trainer trainer = model.newTrainer(config)) {
                trainer.initialize(new Shape(BATCH, 1));
                EasyTrain.fit(trainer, 3, waves(model.getNDManager(), 1600), waves(model.getNDManager(), 128));
            }
        }
        System.out.println(listener.monitor().snapshot()); // 3
    }

    private static ArrayDataset waves(NDManager manager, int count) {
        NDArray x = manager.randomUniform(-3, 3, new Shape(count, 1));
        return new ArrayDataset.Builder()
                .setData(x)
                .optLabels(x.sin())
                .addTransform(batch -> {
                    // Stands for reading and decoding files.
                    LockSupport.parkNanos(10_000_000);
                    return batch;
                })
                .setSampling(BATCH, true)
                .build();
    }
}
