package dev.tensorgauge.cpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tensorgauge.engine.backend.Encoding;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class CpuWarmUpTest {
    private final List<Object> garbage = new ArrayList<>(1000);
    private int realCalls;

    private WarmUp.Exercise allocatingFor(int calls) {
        return new WarmUp.Exercise(10, 1, 1, (_, size) -> {
            if (size > 0 && ++realCalls <= calls) {
                garbage.add(new float[16]);
            }
        });
    }

    @Test
    void aKernelIsCalledUntilItNoLongerAllocates() {
        WarmUp.repeatUntilCompiled(List.of(allocatingFor(5)), () -> 0);
        assertThat(realCalls).isEqualTo(6);
    }

    @Test
    void aKernelThatIsNeverCompiledIsGivenUp() {
        WarmUp.repeatUntilCompiled(List.of(allocatingFor(1000)), () -> realCalls * WarmUp.PATIENCE.toNanos() / 4);
        assertThat(realCalls).isEqualTo(4);
    }

    @ParameterizedTest
    @EnumSource
    void everyExerciseStaysWithinItsArrays(Encoding encoding) {
        assumeTrue(KernelChoice.current().vectorBits() > 0);
        assertThat(VectorExercises.of(encoding)).isNotEmpty().allSatisfy(exercise -> {
            assertThatNoException().isThrownBy(() -> exercise.calls().repeat(1, 0));
            assertThatNoException().isThrownBy(() -> exercise.calls().repeat(1, exercise.size()));
        });
    }
}
