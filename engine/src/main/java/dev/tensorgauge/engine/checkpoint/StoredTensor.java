package dev.tensorgauge.engine.checkpoint;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.List;

/** Where one tensor lies in a safetensors file. */
public record StoredTensor(String name, String dtype, List<Long> shape, Path file, long offset, long bytes) {
    /** Maps this tensor alone, so that its pages leave the resident set as soon as the arena closes. */
    public MemorySegment map(Arena arena) {
        try (FileChannel channel = FileChannel.open(file)) {
            return channel.map(FileChannel.MapMode.READ_ONLY, offset, bytes, arena);
        } catch (IOException e) {
            throw new UncheckedIOException("could not map " + name + " in " + file + ": " + e.getMessage(), e);
        }
    }
}
