package dev.tensorgauge;

import dev.tensorgauge.model.Axis;
import dev.tensorgauge.model.LoadedModel;
import dev.tensorgauge.model.Model;
import dev.tensorgauge.model.OpTime;
import dev.tensorgauge.model.Shape;
import dev.tensorgauge.model.TokenSink;
import dev.tensorgauge.model.Variant;
import dev.tensorgauge.model.Workload;
import dev.tensorgauge.profile.LoadProfile;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.random.RandomGenerator;

/** Models whose loads a test can script. */
final class Models {
    interface Loader {
        LoadedModel load(Variant variant) throws Exception;
    }

    private Models() {}

    /** It has precisions and threads. */
    static Model loadedBy(String name, Loader loader) {
        return new Model() {
            @Override
            public String name() {
                return name;
            }

            @Override
            public Set<Axis> axes() {
                return Set.of(Axis.PRECISION, Axis.THREADS);
            }

            @Override
            public LoadedModel load(Variant variant, LoadProfile profile) throws Exception {
                return loader.load(variant);
            }
        };
    }

    static LoadedModel loaded(Model model) throws Exception {
        return model.load(Variant.DEFAULT, LoadProfile.off());
    }

    /** Calls as a lambda's, with whatever else a subclass adds. */
    static class Calling implements LoadedModel {
        private final LoadedModel calls;

        Calling(Model model) throws Exception {
            calls = loaded(model);
        }

        @Override
        public Workload<?> prepare(Shape shape) throws Exception {
            return calls.prepare(shape);
        }
    }

    /** A call that does nothing, whose breakdown is what {@code ops} gives. */
    static Workload<Integer> profiledBy(Runnable call, Callable<List<OpTime>> ops) {
        return new Workload<>() {
            @Override
            public Integer input(int index, RandomGenerator random) {
                return index;
            }

            @Override
            public Object call(Integer input, TokenSink tokens) {
                call.run();
                return input;
            }

            @Override
            public List<OpTime> profile(Integer input) throws Exception {
                return ops.call();
            }
        };
    }
}
