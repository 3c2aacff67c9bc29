package dev.tensorgauge.monitor;

import dev.tensorgauge.internal.Units;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.zip.CRC32C;

/** TensorBoard's event file: checksummed records, each a protocol buffer with one scalar. */
final class TensorBoardSink extends FileSink {
    private static final AtomicInteger FILES = new AtomicInteger();
    private static final int MOST_SECTIONS = 1024;

    // A protocol buffer's keys: the field's number, shifted up three bits, and its wire type.
    private static final int WALL_TIME = 1 << 3 | 1;
    private static final int STEP = 2 << 3;
    private static final int FILE_VERSION = 3 << 3 | 2;
    private static final int SUMMARY = 5 << 3 | 2;
    private static final int VALUE = 1 << 3 | 2;
    private static final int TAG = 1 << 3 | 2;
    private static final int SIMPLE_VALUE = 2 << 3 | 5;

    /** Each section's time in the step so far, since a chart takes one value for a step. */
    private final Map<String, Long> sectionNanos = new LinkedHashMap<>();

    TensorBoardSink(Path folder) throws IOException {
        super(
                folder.resolve(Units.format(
                        "events.out.tfevents.%010d.tensorgauge.%d.%d",
                        Instant.now().getEpochSecond(), ProcessHandle.current().pid(), FILES.getAndIncrement())),
                StandardOpenOption.CREATE_NEW);
        ByteArrayOutputStream event = event(1_000_000 * System.currentTimeMillis(), 0);
        nested(event, FILE_VERSION, "brain.Event:2".getBytes(StandardCharsets.UTF_8));
        record(event.toByteArray());
        flush();
    }

    @Override
    public void accept(TrainingEvent event) throws IOException {
        if (event instanceof TrainingEvent.Metric metric) {
            scalar(event, metric.key(), metric.value());
        } else if (event instanceof TrainingEvent.SectionTime section && sectionNanos.size() < MOST_SECTIONS) {
            sectionNanos.merge(section.label(), section.durationNanos(), Long::sum);
        } else if (event instanceof TrainingEvent.Step step) {
            sectionNanos.put(TrainingMonitor.STEP, step.durationNanos());
            for (Map.Entry<String, Long> section : sectionNanos.entrySet()) {
                scalar(event, "time_ms/" + section.getKey(), section.getValue() / 1e6);
            }
            sectionNanos.clear();
            if (step.durationNanos() > 0) {
                scalar(event, "samples_per_sec", step.samples() * 1e9 / step.durationNanos());
            }
        } else if (event instanceof TrainingEvent.Resources resources) {
            for (Map.Entry<String, Double> figure :
                    resources.resources().asSeries().entrySet()) {
                scalar(event, "resources/" + figure.getKey(), figure.getValue());
            }
        }
    }

    private void scalar(TrainingEvent source, String tag, double number) throws IOException {
        ByteArrayOutputStream value = new ByteArrayOutputStream();
        nested(value, TAG, tag.getBytes(StandardCharsets.UTF_8));
        value.write(SIMPLE_VALUE);
        value.writeBytes(littleEndian(Float.BYTES).putFloat((float) number).array());
        ByteArrayOutputStream summary = new ByteArrayOutputStream();
        nested(summary, VALUE, value.toByteArray());
        ByteArrayOutputStream event = event(source.epochNanos(), source.step());
        nested(event, SUMMARY, summary.toByteArray());
        record(event.toByteArray());
    }

    private static ByteArrayOutputStream event(long epochNanos, long step) {
        ByteArrayOutputStream event = new ByteArrayOutputStream();
        event.write(WALL_TIME);
        event.writeBytes(littleEndian(Double.BYTES).putDouble(epochNanos / 1e9).array());
        event.write(STEP);
        varint(event, step);
        return event;
    }

    private static void nested(ByteArrayOutputStream out, int key, byte[] content) {
        out.write(key);
        varint(out, content.length);
        out.writeBytes(content);
    }

    private static void varint(ByteArrayOutputStream out, long value) {
        long rest = value;
        for (; rest >>> 7 != 0; rest >>>= 7) {
            out.write((int) (rest & 0x7f) | 0x80);
        }
        out.write((int) rest);
    }

    private void record(byte[] payload) throws IOException {
        byte[] length = littleEndian(Long.BYTES).putLong(payload.length).array();
        append(littleEndian(length.length + payload.length + 2 * Integer.BYTES)
                .put(length)
                .putInt(maskedCrc(length))
                .put(payload)
                .putInt(maskedCrc(payload))
                .array());
    }

    private static int maskedCrc(byte[] bytes) {
        CRC32C crc = new CRC32C();
        crc.update(bytes);
        return Integer.rotateRight((int) crc.getValue(), 15) + 0xa282ead8;
    }

    private static ByteBuffer littleEndian(int size) {
        return ByteBuffer.allocate(size).order(ByteOrder.LITTLE_ENDIAN);
    }
}
