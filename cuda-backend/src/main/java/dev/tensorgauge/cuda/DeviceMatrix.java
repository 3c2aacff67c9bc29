package dev.tensorgauge.cuda;

import dev.tensorgauge.engine.backend.Encoding;

/**
 * A weight on the device, in its own encoding.
 *
 * @param scales 0 for an encoding that has none
 * @param pitch columns from one row to the next: padded with zeros to whole blocks, which aligns every wide load
 */
record DeviceMatrix(Encoding encoding, long codes, long scales, int pitch) {}
