package dev.tensorgauge.cuda;

import dev.tensorgauge.engine.backend.Backend;
import dev.tensorgauge.engine.backend.Encoding;
import dev.tensorgauge.engine.kit.ConformanceKit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.ExtendWith;

/** On whichever driver is found: the double in CI, and a real one from the archive. */
@Tag(TestDouble.TAG)
@ExtendWith(TestDouble.class)
class CudaConformanceTest extends ConformanceKit {
    @Override
    protected Backend open(int threads) {
        return new CudaProvider().open(threads);
    }

    @Override
    protected boolean roundsActivations(Encoding weights, int rows) {
        return LinearSteps.Route.of(Installation.current().gpus().getFirst(), weights, rows)
                == LinearSteps.Route.TENSOR_CORES;
    }
}
