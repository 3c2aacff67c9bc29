package dev.tensorgauge.cpu;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tensorgauge.engine.backend.EncodedMatrix;
import dev.tensorgauge.engine.backend.Encoding;
import dev.tensorgauge.engine.backend.Plan;
import dev.tensorgauge.engine.graph.Activation;
import dev.tensorgauge.engine.graph.GraphBuilder;
import dev.tensorgauge.engine.graph.Op;
import dev.tensorgauge.engine.graph.Stage;
import dev.tensorgauge.engine.graph.Tensor;
import dev.tensorgauge.engine.graph.Weight;
import dev.tensorgauge.engine.weights.Quantizer;
import dev.tensorgauge.model.Role;
import dev.tensorgauge.profile.LoadProfile;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CpuAlignmentTest {
    private static final int[] CONTENTS = IntStream.range(1, 100).toArray();

    /** Off the heap, where an address can be chosen, and read without the code under test. */
    private static MemorySegment wordsAt(int wordsPastALine) {
        return Arena.ofAuto().allocate(1024, 64).asSlice(4L * wordsPastALine, 4L * (CONTENTS.length + 15));
    }

    @Test
    void panelsAreShiftedOntoALineWhereverTheirArrayLies() {
        assumeTrue(CacheLines.CAN_BE_FOUND);
        for (int past = 0; past < 16; past++) {
            MemorySegment array = wordsAt(past);
            Placement placement = new Placement(array);
            MemorySegment.copy(CONTENTS, 0, array, JAVA_INT, 4L * placement.lead(), CONTENTS.length);
            AlignedWeights weights = new AlignedWeights();
            weights.add(placement);

            weights.endReading(weights.beginReading());

            MemorySegment panels = array.asSlice(4L * placement.lead(), 4L * CONTENTS.length);
            assertThat(panels.address() % 64).isZero();
            assertThat(panels.toArray(JAVA_INT)).isEqualTo(CONTENTS);
        }
    }

    @Test
    void nothingMovesUnderAnotherRun() {
        assumeTrue(CacheLines.CAN_BE_FOUND);
        AlignedWeights weights = new AlignedWeights();
        long otherRun = weights.beginReading();
        Placement placement = new Placement(wordsAt(1));
        int before = placement.lead();
        weights.add(placement);

        weights.endReading(weights.beginReading());
        assertThat(placement.lead()).isEqualTo(before);

        weights.endReading(otherRun);
        weights.endReading(weights.beginReading());
        assertThat(placement.lead()).isEqualTo(15);
    }

    @Test
    void aRunAlignsEveryMatrixOfItsModel() {
        assumeTrue(CacheLines.CAN_BE_FOUND);
        List<Weight> weights = IntStream.range(0, 20)
                .mapToObj(i -> new Weight("w" + i, Weight.Kind.MATRIX, Role.OTHER, 1, 1 + i))
                .toList();
        try (CpuBackend backend = new CpuBackend(KernelChoice.current(), 1)) {
            for (Weight weight : weights) {
                EncodedMatrix twos =
                        Quantizer.encode(weight, Encoding.FP32, (_, row) -> Arrays.fill(row, 2), Arena.ofAuto());
                backend.hold(weight, twos, LoadProfile.off());
            }
            GraphBuilder graph = new GraphBuilder();
            Tensor input = graph.input(1, 1);
            Tensor output =
                    graph.output(graph.append(new Op.Linear(input, weights.getFirst(), null, Activation.NONE, null)));
            Stage stage = graph.endStage("layer");
            Plan plan = backend.compile(graph.build());
            plan.write(input, new float[] {3});
            WarmUp.await();
            // It moves the arrays, and leaves room enough that no other comes before they are looked at.
            System.gc();

            plan.run(stage);

            assertThat(weights)
                    .allMatch(weight ->
                            backend.held(weight, PackedMatrix.class).placement.isOnALine());
            float[] product = new float[1];
            plan.read(output, product);
            assertThat(product).containsExactly(6);
        }
    }

    @Test
    void withoutAddressesScratchTriesEveryPlaceEquallyOften() {
        assumeFalse(CacheLines.CAN_BE_FOUND);
        Scratch scratch = new Scratch(0);
        assertThat(IntStream.generate(scratch::lineInFirst).limit(8))
                .containsExactlyInAnyOrder(0, 2, 4, 6, 8, 10, 12, 14);
        assertThat(IntStream.generate(scratch::lineInSecond).limit(8))
                .containsExactlyInAnyOrder(0, 2, 4, 6, 8, 10, 12, 14);
    }
}
