package dev.tensorgauge.cuda;

import dev.tensorgauge.engine.backend.Encoding;

/**
 * A weight on the device, in its own encoding.
 *
 * @param scales 0 for an encoding that has none
 * @param pitch columns from one row to the next: padded with zeros to whole blocks, which aligns every wide load
 */
record DeviceMatrix(Encoding encoding, long codes, long scales, int pitch) {
    long codeBytes(long rows) {
        return rows * encoding.rowBytes(pitch);
    }

    long scaleBytes(long rows) {
        return rows * Short.BYTES * encoding.scalesPerRow(pitch);
    }

    /** The part that begins at this row. */
    DeviceMatrix from(long row) {
        return new DeviceMatrix(encoding, codes + codeBytes(row), scales + scaleBytes(row), pitch);
    }

    Struct.Matrix asArgument() {
        return new Struct.Matrix(Address.fixed(codes), Address.fixed(scales), pitch, encoding);
    }
}
