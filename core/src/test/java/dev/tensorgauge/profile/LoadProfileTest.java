package dev.tensorgauge.profile;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tensorgauge.FakeClock;
import org.junit.jupiter.api.Test;

class LoadProfileTest {
    @Test
    void phasesAccumulateAreExclusiveAndAddUp() {
        FakeClock clock = new FakeClock();
        LoadProfile profile = new LoadProfile(clock);
        LoadProfile another = new LoadProfile(clock);
        for (int tensor = 0; tensor < 2; tensor++) {
            try (Span outer = profile.phase(LoadProfile.MATERIALIZE)) {
                clock.advanceMillis(1);
                try (Span inner = profile.phase(LoadProfile.MMAP);
                        Span off = LoadProfile.off().phase("x")) {
                    clock.advanceMillis(10);
                }
                clock.advanceMillis(2);
            }
            clock.advanceMillis(1000);
        }
        LoadTimes times = profile.snapshot();
        assertThat(times)
                .extracting(LoadTimes::totalMs, LoadTimes::materializeMs, LoadTimes::mmapMs, LoadTimes::dequantMs)
                .containsExactly(26.0, 6.0, 20.0, 0.0);
        assertThat(another.snapshot().phaseNanos()).isEmpty();
        assertThat(LoadProfile.off().snapshot().phaseNanos()).isEmpty();
        EngineProfile engine = new EngineProfile("cpu scalar", times, null, false);
        EngineProfile twice =
                EngineProfile.fromJson(engine.toJson()).merge(new EngineProfile("cpu scalar", times, null, true));
        assertThat(twice.load().phase(LoadProfile.MMAP)).hasMillis(40);
        assertThat(twice.ciFail()).isTrue();
    }
}
