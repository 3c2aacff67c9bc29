package dev.tensorgauge.openai;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ReaderWatchTest {
    private long now;
    private long awake;
    private final ReaderWatch watch = new ReaderWatch(() -> now, () -> awake);

    private void read(int millis, double shareAwake) {
        for (int milli = 0; milli < millis; milli++) {
            watch.read();
            now += 1_000_000;
            awake += (long) (shareAwake * 1_000_000);
        }
    }

    @Test
    void aReaderThatKeepsUpIsNotMentioned() {
        read(5000, 0.8);

        assertThat(watch.warning()).isEmpty();
    }

    @Test
    void aSpellWithoutSleepIsToldOnce() {
        read(1000, 0.3);
        read(600, 1);
        read(1000, 0.3);

        assertThat(watch.warning().orElseThrow()).startsWith("for 600 ms the client could not read replies");
        assertThat(watch.warning()).isEmpty();
    }
}
