package dev.tensorgauge.cpu;

import dev.tensorgauge.profile.DeviceProbe;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicLong;

/** Tells the profilers what the CPU backends of this JVM hold. */
public final class CpuProbe implements DeviceProbe {
    static final AtomicLong HELD_BYTES = new AtomicLong();

    @Override
    public String name() {
        return "cpu";
    }

    @Override
    public OptionalLong hostBytes() {
        return OptionalLong.of(HELD_BYTES.get());
    }
}
