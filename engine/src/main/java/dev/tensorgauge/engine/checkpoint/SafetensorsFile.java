package dev.tensorgauge.engine.checkpoint;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tensorgauge.internal.Impostor;
import dev.tensorgauge.internal.Json;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The header of one safetensors file, checked against the file's size. */
public record SafetensorsFile(Map<String, StoredTensor> tensors, Map<String, String> metadata) {
    // The format allows 100 MB; real headers are under 1 MB, and this much parses in a small heap.
    private static final long MAX_HEADER_BYTES = 16L << 20;
    private static final int MAX_TENSORS = 100_000;
    private static final Pattern DTYPE = Pattern.compile("(?:BF|[FIUC])(\\d{1,2})(?:_\\w+)?|BOOL");
    private static final String METADATA = "__metadata__";

    public static SafetensorsFile read(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            long size = Files.size(file);
            byte[] start = in.readNBytes(Long.BYTES);
            if (start.length < Long.BYTES) {
                throw cutOff(file, size, Long.BYTES);
            }
            long length = ByteBuffer.wrap(start).order(ByteOrder.LITTLE_ENDIAN).getLong();
            if (length < 2 || length > MAX_HEADER_BYTES) {
                throw new IllegalArgumentException(file + " "
                        + Impostor.whatItIs(file)
                                .orElse("is not a safetensors file: its header would have "
                                        + Long.toUnsignedString(length)
                                        + " bytes, and the limit is 16 MB; download it again"));
            }
            if (Long.BYTES + length > size) {
                throw cutOff(file, size, Long.BYTES + length);
            }
            JsonNode header = Json.parseWithoutDuplicates(
                    new String(in.readNBytes((int) length), StandardCharsets.UTF_8), "the header of " + file);
            return parse(header, file, Long.BYTES + length, size);
        } catch (IOException e) {
            throw new IllegalArgumentException(
                    file + " can't be read (" + e + "); check the path and its permissions", e);
        }
    }

    private static SafetensorsFile parse(JsonNode header, Path file, long dataStart, long size) {
        if (!header.isObject() || header.size() > MAX_TENSORS) {
            throw new IllegalArgumentException("the header of " + file + " is not an object of at most " + MAX_TENSORS
                    + " tensors; download it again");
        }
        Map<String, String> metadata = new HashMap<>();
        Json.fields(header.path(METADATA))
                .forEach(entry -> metadata.put(entry.getKey(), entry.getValue().asText()));
        List<StoredTensor> tensors = Json.fields(header).stream()
                .filter(entry -> !entry.getKey().equals(METADATA))
                .map(entry -> tensor(entry.getKey(), entry.getValue(), file, dataStart))
                .sorted(Comparator.comparingLong(StoredTensor::offset).thenComparingLong(StoredTensor::bytes))
                .toList();
        long end = dataStart;
        for (StoredTensor tensor : tensors) {
            if (tensor.offset() != end) {
                throw damaged(file, tensor.name(), "leaves a gap or overlaps another");
            }
            end += tensor.bytes();
        }
        if (end > size) {
            throw cutOff(file, size, end);
        }
        if (end < size) {
            throw new IllegalArgumentException(
                    file + " has " + (size - end) + " bytes after its last tensor; download it again");
        }
        return new SafetensorsFile(
                tensors.stream().collect(Collectors.toUnmodifiableMap(StoredTensor::name, tensor -> tensor)),
                Map.copyOf(metadata));
    }

    private static StoredTensor tensor(String name, JsonNode entry, Path file, long dataStart) {
        List<Long> shape = counts(entry.path("shape"), file, name);
        List<Long> offsets = counts(entry.path("data_offsets"), file, name);
        String dtype = entry.path("dtype").asText();
        Matcher bits = DTYPE.matcher(dtype);
        if (!bits.matches() || offsets.size() != 2) {
            throw damaged(file, name, "has no known dtype, or not two offsets");
        }
        long bytes = offsets.get(1) - offsets.get(0);
        BigInteger expectedBits = shape.stream()
                .map(BigInteger::valueOf)
                .reduce(
                        BigInteger.valueOf(bits.group(1) == null ? 8 : Long.parseLong(bits.group(1))),
                        BigInteger::multiply);
        if (!expectedBits.equals(BigInteger.valueOf(bytes).shiftLeft(3))) {
            throw damaged(file, name, "has " + bytes + " bytes for " + dtype + shape);
        }
        return new StoredTensor(name, dtype, shape, file, dataStart + offsets.get(0), bytes);
    }

    private static List<Long> counts(JsonNode list, Path file, String name) {
        if (!list.isArray()
                || list.size() > 32
                || !Json.items(list)
                        .allMatch(count ->
                                count.isIntegralNumber() && count.doubleValue() >= 0 && count.doubleValue() < 0x1p53)) {
            throw damaged(file, name, "has a shape or offsets that are not counts");
        }
        return Json.items(list).map(JsonNode::longValue).toList();
    }

    private static IllegalArgumentException cutOff(Path file, long size, long needed) {
        return new IllegalArgumentException(
                file + " is cut off: it has " + size + " bytes and needs at least " + needed + "; download it again");
    }

    private static IllegalArgumentException damaged(Path file, String name, String how) {
        return new IllegalArgumentException(file + " is damaged: tensor " + name + " " + how + "; download it again");
    }
}
