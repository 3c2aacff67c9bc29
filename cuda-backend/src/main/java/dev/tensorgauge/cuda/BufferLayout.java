package dev.tensorgauge.cuda;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Which of a plan's buffers share a slot of memory: those that are never needed at the same time. It goes by the
 * launches, and not by the graph's nodes, so scratch is counted, and a tensor that was fused away takes no room.
 */
final class BufferLayout {
    private final Map<Buffer, Integer> slots = new LinkedHashMap<>();
    private final List<Long> slotBytes = new ArrayList<>();

    /** @param ofHost the buffers that the host writes or reads */
    BufferLayout(List<List<Step>> stages, Collection<Buffer> ofHost) {
        Set<Buffer> seen = new HashSet<>();
        for (List<Step> stage : stages) {
            // Stages run in any order, so what two of them use must last.
            stage.stream()
                    .flatMap(BufferLayout::buffersOf)
                    .distinct()
                    .filter(buffer -> !seen.add(buffer) || buffer.start != Buffer.Start.UNDEFINED)
                    .forEach(this::keepApart);
        }
        ofHost.stream().filter(buffer -> !seen.contains(buffer)).forEach(this::keepApart);
        int lastingSlots = slotBytes.size();
        stages.forEach(stage -> place(stage, lastingSlots, Set.copyOf(ofHost)));
    }

    private static Stream<Buffer> buffersOf(Step step) {
        return step.launch().addresses().flatMap(address -> Stream.ofNullable(address.buffer()));
    }

    private void keepApart(Buffer buffer) {
        slots.computeIfAbsent(buffer, this::newSlot);
    }

    private int newSlot(Buffer buffer) {
        slotBytes.add(buffer.bytes);
        return slotBytes.size() - 1;
    }

    private void place(List<Step> stage, int lastingSlots, Set<Buffer> ofHost) {
        Map<Buffer, Integer> lastUse = new HashMap<>();
        for (int index = 0; index < stage.size(); index++) {
            for (Buffer buffer : buffersOf(stage.get(index)).toList()) {
                lastUse.put(buffer, ofHost.contains(buffer) ? stage.size() : index);
            }
        }
        List<Integer> free = new ArrayList<>();
        for (int slot = lastingSlots; slot < slotBytes.size(); slot++) {
            free.add(slot);
        }
        for (int index = 0; index < stage.size(); index++) {
            List<Buffer> used = buffersOf(stage.get(index)).distinct().toList();
            used.forEach(buffer -> slots.computeIfAbsent(buffer, _ -> take(free, buffer)));
            for (Buffer buffer : used) {
                if (requireNonNull(lastUse.get(buffer)) == index && slotOf(buffer) >= lastingSlots) {
                    free.add(slotOf(buffer));
                }
            }
        }
    }

    /** Takes the smallest free slot that is large enough, or else grows the largest. */
    private int take(List<Integer> free, Buffer buffer) {
        Optional<Integer> best = free.stream()
                .min(Comparator.<Integer, Boolean>comparing(slot -> slotBytes.get(slot) < buffer.bytes)
                        .thenComparingLong(slot -> Math.abs(slotBytes.get(slot) - buffer.bytes)));
        if (best.isEmpty()) {
            return newSlot(buffer);
        }
        free.removeIf(best.get()::equals);
        slotBytes.set(best.get(), Math.max(slotBytes.get(best.get()), buffer.bytes));
        return best.get();
    }

    Set<Buffer> buffers() {
        return slots.keySet();
    }

    int slotOf(Buffer buffer) {
        return requireNonNull(slots.get(buffer));
    }

    List<Long> slotBytes() {
        return slotBytes;
    }

    long bytes() {
        return slotBytes.stream().mapToLong(Long::longValue).sum();
    }
}
