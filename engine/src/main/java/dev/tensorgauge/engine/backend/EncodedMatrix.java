package dev.tensorgauge.engine.backend;

import dev.tensorgauge.engine.graph.Weight;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SegmentAllocator;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;
import java.util.Objects;

/** A matrix in one {@link Encoding}, in memory that need not be aligned. */
public record EncodedMatrix(Encoding encoding, int rows, int columns, MemorySegment codes, MemorySegment scales) {
    private static final ValueLayout.OfFloat FLOAT =
            ValueLayout.JAVA_FLOAT_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN);
    private static final ValueLayout.OfInt INT = ValueLayout.JAVA_INT_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN);
    private static final ValueLayout.OfShort SHORT =
            ValueLayout.JAVA_SHORT_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN);

    public EncodedMatrix {
        if (codes.byteSize() != (long) rows * encoding.rowBytes(columns)
                || codes.byteSize() + scales.byteSize() != encoding.bytes(rows, columns)) {
            throw new IllegalArgumentException(rows + " x " + columns + " values in " + encoding + " take "
                    + encoding.bytes(rows, columns) + " bytes, but got " + codes.byteSize() + " of codes and "
                    + scales.byteSize() + " of scales");
        }
    }

    /** An empty matrix, to be filled through its {@link #writer}. */
    public static EncodedMatrix allocate(Encoding encoding, int rows, int columns, SegmentAllocator allocator) {
        return new EncodedMatrix(
                encoding,
                rows,
                columns,
                allocator.allocate((long) rows * encoding.rowBytes(columns)),
                allocator.allocate((long) rows * Short.BYTES * encoding.scalesPerRow(columns)));
    }

    /** Throws {@link IllegalArgumentException} unless it has a value for each of the weight's. */
    public void requireShapeOf(Weight weight) {
        if (rows != weight.rows() || columns != weight.columns()) {
            throw new IllegalArgumentException("got " + rows + " x " + columns + " values for " + weight);
        }
    }

    public long bytes() {
        return encoding.bytes(rows, columns);
    }

    public Reader reader() {
        return new Reader();
    }

    public Writer writer() {
        return new Writer();
    }

    /** Reads rows through buffers of its own, and so without allocating. For one thread. */
    public final class Reader {
        private final byte[] bytes = new byte[encoding.hasScales() ? encoding.rowBytes(columns) : 0];
        private final short[] halves = new short[encoding.bits() == 16 ? columns : 0];
        private final short[] rowScales = new short[encoding.scalesPerRow(columns)];
        private final int[] rowCodes = new int[columns];

        private Reader() {}

        /** A row's raw bits or signed codes, one to an int. Valid until the next call. */
        public int[] codes(int row) {
            long offset = (long) Objects.checkIndex(row, rows) * encoding.rowBytes(columns);
            switch (encoding) {
                case FP32 -> MemorySegment.copy(codes, INT, offset, rowCodes, 0, columns);
                case FP16, BF16 -> {
                    MemorySegment.copy(codes, SHORT, offset, halves, 0, columns);
                    for (int i = 0; i < columns; i++) {
                        rowCodes[i] = halves[i];
                    }
                }
                case INT8 -> {
                    MemorySegment.copy(codes, ValueLayout.JAVA_BYTE, offset, bytes, 0, bytes.length);
                    for (int i = 0; i < columns; i++) {
                        rowCodes[i] = bytes[i];
                    }
                }
                case INT4 -> {
                    MemorySegment.copy(codes, ValueLayout.JAVA_BYTE, offset, bytes, 0, bytes.length);
                    for (int i = 0; i < columns; i++) {
                        rowCodes[i] = (bytes[i >> 1] << (28 - 4 * (i & 1))) >> 28;
                    }
                }
            }
            return rowCodes;
        }

        /** The bf16 bits of a row's scales. Valid until the next call. */
        public short[] scales(int row) {
            MemorySegment.copy(
                    scales, SHORT, (long) row * Short.BYTES * rowScales.length, rowScales, 0, rowScales.length);
            return rowScales;
        }

        /** Decodes a row into an array. */
        public void values(int row, float[] into, int at) {
            if (encoding == Encoding.FP32) {
                MemorySegment.copy(
                        codes, FLOAT, (long) Objects.checkIndex(row, rows) * Float.BYTES * columns, into, at, columns);
                return;
            }
            int[] raw = codes(row);
            if (encoding.hasScales()) {
                short[] blockScales = scales(row);
                for (int i = 0; i < columns; i++) {
                    into[at + i] = raw[i] * Encoding.BF16.valueOf(blockScales[i / Encoding.BLOCK]);
                }
            } else {
                for (int i = 0; i < columns; i++) {
                    into[at + i] = encoding.valueOf(raw[i]);
                }
            }
        }
    }

    /** Writes rows, as {@link Reader} reads them. For one thread. */
    public final class Writer {
        private final byte[] bytes = new byte[encoding.hasScales() ? encoding.rowBytes(columns) : 0];
        private final short[] halves = new short[encoding.bits() == 16 ? columns : 0];

        private Writer() {}

        public void write(int row, int[] rowCodes, short[] rowScales) {
            long offset = (long) row * encoding.rowBytes(columns);
            switch (encoding) {
                case FP32 -> MemorySegment.copy(rowCodes, 0, codes, INT, offset, columns);
                case FP16, BF16 -> {
                    for (int i = 0; i < columns; i++) {
                        halves[i] = (short) rowCodes[i];
                    }
                    MemorySegment.copy(halves, 0, codes, SHORT, offset, columns);
                }
                case INT8, INT4 -> {
                    for (int i = 0; i < bytes.length; i++) {
                        bytes[i] = (byte)
                                (encoding == Encoding.INT8
                                        ? rowCodes[i]
                                        : (rowCodes[2 * i] & 15)
                                                | (2 * i + 1 < columns ? rowCodes[2 * i + 1] << 4 : 0));
                    }
                    MemorySegment.copy(bytes, 0, codes, ValueLayout.JAVA_BYTE, offset, bytes.length);
                    int count = encoding.scalesPerRow(columns);
                    MemorySegment.copy(rowScales, 0, scales, SHORT, (long) row * Short.BYTES * count, count);
                }
            }
        }
    }
}
