package dev.tensorgauge.cuda;

import dev.tensorgauge.engine.backend.Encoding;

/**
 * How a linear layer runs: in our GEMV kernel, which reads the weights as they are held, or else in cuBLAS.
 *
 * @param operands what the input is rounded to, and for cuBLAS what the weights are decoded to if they differ
 */
record Route(boolean isGemv, Encoding operands) {
    /** As in gemv_four. */
    static final int GEMV_ROWS = 4;

    // Decoding a matrix to fp16 writes and reads 4 bytes a weight, which is what four GEMV passes over int8 read.
    private static final int MOST_QUANTIZED_GEMV_ROWS = 4 * GEMV_ROWS;

    static Route of(Gpu gpu, Encoding weights, int rows, int columns) {
        if (columns % 8 == 0 && rows <= (weights.hasScales() ? MOST_QUANTIZED_GEMV_ROWS : GEMV_ROWS)) {
            return new Route(true, Encoding.FP32);
        }
        Encoding floats = weights.hasScales() ? Encoding.FP16 : weights;
        return new Route(false, gpu.hasTensorCoresFor(floats) ? floats : Encoding.FP32);
    }
}
