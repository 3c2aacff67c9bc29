package dev.tensorgauge.openai;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tensorgauge.internal.Units;
import dev.tensorgauge.model.FailedRequestException;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** Cuts server-sent events out of bytes that arrive in any pieces. Only their data matters here. Not thread-safe. */
final class EventStream {
    static final int LONGEST_EVENT = 1 << 20;

    interface Listener {
        void data(String data) throws FailedRequestException;
    }

    private final Listener listener;
    private final StringBuilder data = new StringBuilder();
    private byte[] line = new byte[256];
    private int length;
    private boolean afterReturn;

    EventStream(Listener listener) {
        this.listener = listener;
    }

    void accept(ByteBuffer bytes) throws FailedRequestException {
        while (bytes.hasRemaining()) {
            byte next = bytes.get();
            if (next == '\r' || (next == '\n' && !afterReturn)) {
                endLine();
            } else if (next != '\n') {
                if (length == line.length) {
                    requireRoom();
                    line = Arrays.copyOf(line, 2 * length);
                }
                line[length++] = next;
            }
            afterReturn = next == '\r';
        }
    }

    /** Some servers leave out the blank line after their last event. */
    void end() throws FailedRequestException {
        if (length == 0 || new String(line, 0, length, UTF_8).endsWith("[DONE]")) {
            endLine();
            endLine();
        }
    }

    private void endLine() throws FailedRequestException {
        String text = new String(line, 0, length, UTF_8);
        length = 0;
        if (text.startsWith("data:") || text.startsWith("\uFEFFdata:")) {
            data.append(text, text.indexOf(':') + 1, text.length()).append('\n');
            requireRoom();
        } else if (text.isEmpty()) {
            String event = data.toString().strip();
            data.setLength(0);
            if (!event.isEmpty()) {
                listener.data(event);
            }
        }
    }

    private void requireRoom() throws FailedRequestException {
        if (length + data.length() >= LONGEST_EVENT) {
            throw Reply.bad("a line or an event of the stream goes on past " + Units.bytes(LONGEST_EVENT));
        }
    }
}
