package dev.tensorgauge.engine.backend;

/**
 * How a matrix's values are stored, row by row and little-endian. The integer encodings hold signed codes, to be
 * multiplied by a bf16 scale for each block of {@link #BLOCK} columns; a row's last block may be short. Two int4 codes
 * share a byte, the first in its low half.
 */
public enum Encoding {
    FP32(32),
    FP16(16),
    BF16(16),
    INT8(8),
    INT4(4);

    public static final int BLOCK = 32;

    private final int bits;

    Encoding(int bits) {
        this.bits = bits;
    }

    public int bits() {
        return bits;
    }

    public boolean hasScales() {
        return bits <= 8;
    }

    public int rowBytes(int columns) {
        return Math.toIntExact(Math.ceilDiv((long) columns * bits, 8));
    }

    public int scalesPerRow(int columns) {
        return hasScales() ? Math.ceilDiv(columns, BLOCK) : 0;
    }

    /** The size of a matrix, scales included. */
    public long bytes(int rows, int columns) {
        return (long) rows * (rowBytes(columns) + Short.BYTES * scalesPerRow(columns));
    }

    /** The value of a code that {@link EncodedMatrix.Reader#codes} gave, before any scale. */
    public float valueOf(int code) {
        return switch (this) {
            case FP32 -> Float.intBitsToFloat(code);
            case FP16 -> Float.float16ToFloat((short) code);
            case BF16 -> Float.intBitsToFloat(code << 16);
            case INT8, INT4 -> code;
        };
    }
}
