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
    /** So low that the kit's shapes fall on both sides of each threshold. */
    private static final Tuning SMALL = new Tuning(1 << 14, 64 << 10, 32);

    @Override
    protected Backend open(int threads) {
        return new CudaProvider(Installation::current, 0, SMALL).open(threads);
    }

    @Override
    protected Encoding operandsOf(Encoding weights, int rows, int columns) {
        return Route.of(Installation.current().gpus().getFirst(), weights, rows, columns)
                .operands();
    }
}
