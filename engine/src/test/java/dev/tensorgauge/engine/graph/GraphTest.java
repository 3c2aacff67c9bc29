package dev.tensorgauge.engine.graph;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.tensorgauge.engine.backend.BufferPlan;
import dev.tensorgauge.model.Role;
import org.junit.jupiter.api.Test;

class GraphTest {
    private static Graph graph(int width, Activation activation, String scope) {
        GraphBuilder graph = new GraphBuilder().in(scope, Role.FFN);
        Tensor x = graph.input(2, width);
        for (int layer = 0; layer < 20; layer++) {
            x = graph.activate(x, activation);
        }
        graph.output(x);
        graph.endStage(scope);
        return graph.build();
    }

    @Test
    void theHashFollowsStructureAndNotNames() {
        assertThat(graph(3, Activation.RELU, "a").structureHash())
                .isEqualTo(graph(3, Activation.RELU, "b").structureHash())
                .isNotIn(
                        graph(4, Activation.RELU, "a").structureHash(),
                        graph(3, Activation.GELU, "a").structureHash());
    }

    @Test
    void aChainNeedsOnlyTwoBuffersBesideItsInput() {
        assertThat(new BufferPlan(graph(3, Activation.RELU, "a")).bufferCount()).isEqualTo(3);
    }

    @Test
    void aShapeErrorNamesTheOpAndBothShapes() {
        GraphBuilder graph = new GraphBuilder();
        assertThatIllegalArgumentException()
                .isThrownBy(() -> graph.matMul(graph.input(2, 3), graph.input(4, 5)))
                .withMessage("matmul: float[2, 3] does not fit float[4, 5]");
    }
}
