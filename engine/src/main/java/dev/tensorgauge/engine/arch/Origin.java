package dev.tensorgauge.engine.arch;

import java.util.List;

/**
 * Where a checkpoint keeps a weight.
 *
 * @param names the tensor's possible names, without the base model's prefix
 * @param transposed whether it is stored as [inputs, outputs]
 * @param part which of the tensor's {@code parts} equal runs of outputs the weight is
 */
public record Origin(List<String> names, boolean transposed, int part, int parts) {
    static Origin of(String... names) {
        return new Origin(List.of(names), false, 0, 1);
    }
}
