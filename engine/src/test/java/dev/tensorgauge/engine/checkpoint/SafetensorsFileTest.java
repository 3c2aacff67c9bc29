package dev.tensorgauge.engine.checkpoint;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.tensorgauge.engine.backend.EncodedMatrix;
import dev.tensorgauge.engine.backend.Encoding;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SafetensorsFileTest {
    @TempDir
    Path folder;

    private Path write(String header, long dataBytes) throws IOException {
        Path file = folder.resolve("t.safetensors");
        byte[] json = header.replace('\'', '"').getBytes(StandardCharsets.UTF_8);
        try (RandomAccessFile out = new RandomAccessFile(file.toFile(), "rw")) {
            out.writeLong(Long.reverseBytes(json.length));
            out.write(json);
            out.setLength(8 + json.length + dataBytes);
        }
        return file;
    }

    @Test
    void anUnalignedTensorOver2GibIsReadToItsLastValue() throws IOException {
        long bytes = 4L * 600_000 * 1000;
        Path file = write(
                "{'odd': {'dtype':'U8','shape':[3],'data_offsets':[0,3]},'big':{'dtype':'F32','shape':[600000,1000],'data_offsets':[3,"
                        + (3 + bytes) + "]}}",
                3 + bytes);
        try (RandomAccessFile out = new RandomAccessFile(file.toFile(), "rw");
                Arena arena = Arena.ofConfined()) {
            out.seek(out.length() - 4);
            out.writeInt(Integer.reverseBytes(Float.floatToIntBits(1.5f)));
            StoredTensor big = SafetensorsFile.read(file).tensors().get("big");
            assertThat(big.offset() % 4).isNotZero();
            float[] row = new float[1000];
            new EncodedMatrix(Encoding.FP32, 600_000, 1000, big.map(arena), MemorySegment.NULL)
                    .reader()
                    .values(599_999, row, 0);
            assertThat(row).endsWith(0, 1.5f);
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "{'a':{'dtype':'F32','shape':[2],'data_offsets':[0,4]}}|4|has 4 bytes for F32[2]",
                "{'a':{'dtype':'F32','shape':[1],'data_offsets':[4,8]}}|8|gap",
                "{'a':{'dtype':'F32','shape':[1],'data_offsets':[0,4]}}|9|5 bytes after",
                "{'a':{'dtype':'F32','shape':[4294967296,4294967296],'data_offsets':[0,0]}}|0|has 0 bytes",
                "{'a':{'dtype':'F32','shape':[-1],'data_offsets':[0,4]}}|4|not counts",
                "{'a':{'dtype':'U8','shape':[0],'data_offsets':[0,0]},'a':{}}|0|Duplicate",
                "[]|0|not an object"
            })
    void aDamagedHeaderIsRefused(String header, long dataBytes, String message) throws IOException {
        Path file = write(header, dataBytes);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> SafetensorsFile.read(file))
                .withMessageContaining(message);
    }
}
