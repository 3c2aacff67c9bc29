package dev.tensorgauge.cpu;

import static dev.tensorgauge.cpu.Kernels.PANEL;

import dev.tensorgauge.cpu.WarmUp.Exercise;
import dev.tensorgauge.engine.backend.Encoding;
import java.util.ArrayList;
import java.util.List;

/** What {@link WarmUp} calls: each method that holds vectors itself, and that most models need. */
final class VectorExercises {
    // With shallower calls, or more idle ones, the JIT takes a tile's loop for cold, and it runs 4% slower.
    private static final int DEPTH = 256;
    private static final int IDLE_TILES = 128;
    private static final int LATE_DEPTH = 16;
    // A sweep of a single row is compiled for short loops, and is thrown away at the first long one.
    private static final int ELEMENTS = 4 * PANEL;
    private static final int IDLE_SWEEPS = 256;
    private static final int BLOCKS = 16;

    private final float[] in = new float[DEPTH * PANEL];
    private final float[] out = new float[8 * PANEL];

    private VectorExercises() {}

    static List<Exercise> of(Encoding encoding) {
        if (encoding != Encoding.FP32) {
            return onCodes(encoding);
        }
        VectorExercises exercises = new VectorExercises();
        List<Exercise> all = new ArrayList<>(VectorGemm.WIDE_TILE ? exercises.wideTiles() : exercises.narrowTiles());
        all.addAll(exercises.sweeps());
        return all;
    }

    /** These kernels take a whole block or nothing, so they have no idle calls. */
    private static List<Exercise> onCodes(Encoding encoding) {
        int[] words = new int[BLOCKS * PanelLayout.blockWords(encoding)];
        float[] floats = new float[BLOCKS * Encoding.BLOCK * PANEL];
        float[] sums = new float[PANEL];
        Exercise expanding = new Exercise(
                0,
                BLOCKS,
                BLOCKS,
                (times, size) -> VectorCodes.expand(encoding, words, 0, times * size * Encoding.BLOCK, floats, 0));
        Exercise decoding = new Exercise(
                0,
                BLOCKS,
                BLOCKS,
                (times, size) -> VectorCodes.multiply(floats, times * size * Encoding.BLOCK, encoding, words, 0, sums));
        return RowKernelChoice.isNativeFor(encoding) ? List.of(expanding) : List.of(expanding, decoding);
    }

    private List<Exercise> wideTiles() {
        return List.of(
                tile((times, size) -> {
                    for (int i = 0; i < times; i++) {
                        VectorGemm.sixByFour(in, 0, 1, size, in, 0, out, 0);
                    }
                }),
                tile((times, size) -> {
                    for (int i = 0; i < times; i++) {
                        VectorGemm.fourByFour(in, 0, 1, 2, size, in, 0, out, 0);
                    }
                }));
    }

    private List<Exercise> narrowTiles() {
        return List.of(
                tile((times, size) -> {
                    for (int i = 0; i < times; i++) {
                        VectorGemm.sixByTwo(in, 0, 1, size, in, 0, out, 0);
                    }
                }),
                tile((times, size) -> {
                    for (int i = 0; i < times; i++) {
                        VectorGemm.fourByTwo(in, 0, 1, size, in, 0, out, 0);
                    }
                }),
                tile((times, size) -> {
                    for (int i = 0; i < times; i++) {
                        VectorGemm.fourAdjacentByTwo(in, 0, 2, size, in, 0, out, 0);
                    }
                }));
    }

    private List<Exercise> sweeps() {
        Kernels kernels = new VectorKernels();
        float[] gain = new float[ELEMENTS];
        float[] none = {};
        return List.of(
                sweep((times, size) -> {
                    for (int i = 0; i < times; i++) {
                        kernels.add(in, 0, in, 0, out, 0, size);
                    }
                }),
                sweep((times, size) -> {
                    for (int i = 0; i < times; i++) {
                        kernels.sum(in, 0, size, out);
                    }
                }),
                sweep((times, size) -> {
                    for (int i = 0; i < times; i++) {
                        kernels.sumOfSquares(in, 0, size, 0, out);
                    }
                }),
                sweep((times, size) -> {
                    for (int i = 0; i < times; i++) {
                        kernels.normalize(in, 0, 0, 1, size == 0 ? none : gain, in, out);
                    }
                }),
                sweep((times, size) -> {
                    for (int i = 0; i < times; i++) {
                        kernels.columnMaxima(in, 0, size / PANEL, out);
                    }
                }),
                sweep((times, size) -> {
                    for (int i = 0; i < times; i++) {
                        VectorCurves.exponentiate(out, 0, size / PANEL, in);
                    }
                }),
                sweep((times, size) -> {
                    for (int i = 0; i < times; i++) {
                        VectorKernels.addColumns(in, 0, size / PANEL, out);
                    }
                }),
                sweep((times, size) -> {
                    for (int i = 0; i < times; i++) {
                        kernels.scaleColumns(out, size / PANEL, in);
                    }
                }),
                sweep((times, size) -> {
                    for (int i = 0; i < times; i++) {
                        VectorCurves.gelu(out, size);
                    }
                }),
                sweep((times, size) -> {
                    for (int i = 0; i < times; i++) {
                        VectorCurves.negatedArguments(in, size, 1, 0, out);
                    }
                }),
                sweep((times, size) -> {
                    for (int i = 0; i < times; i++) {
                        VectorCurves.divideByOnePlus(out, size, in);
                    }
                }),
                sweep((times, size) -> {
                    for (int i = 0; i < times; i++) {
                        kernels.rotate(in, 0, size / 2, in, 0, out);
                    }
                }));
    }

    private static Exercise tile(WarmUp.Calls calls) {
        return new Exercise(IDLE_TILES, DEPTH, LATE_DEPTH, calls);
    }

    private static Exercise sweep(WarmUp.Calls calls) {
        return new Exercise(IDLE_SWEEPS, ELEMENTS, ELEMENTS, calls);
    }
}
