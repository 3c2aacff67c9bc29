package dev.tensorgauge.profile;

import java.util.List;
import java.util.OptionalDouble;
import java.util.OptionalLong;
import java.util.ServiceLoader;

/**
 * A window on an accelerator. Backends offer theirs through {@link ServiceLoader}; implement it to bring any other
 * runtime's device into the profilers. Implementations are thread-safe.
 */
public interface DeviceProbe {
    String name();

    /** Returns when all work queued on the device has finished. */
    default void synchronize() {}

    /** Bytes that the backend holds in host memory. */
    default OptionalLong hostBytes() {
        return OptionalLong.empty();
    }

    /** Bytes that the backend holds on the device. */
    default OptionalLong deviceBytes() {
        return OptionalLong.empty();
    }

    /** Bytes in use on the whole device, by any library or process. */
    default OptionalLong deviceUsedBytes() {
        return OptionalLong.empty();
    }

    default OptionalLong deviceCapacityBytes() {
        return OptionalLong.empty();
    }

    /** The share of recent time that the device was busy, from 0 to 1. */
    default OptionalDouble utilization() {
        return OptionalDouble.empty();
    }

    default OptionalDouble powerWatts() {
        return OptionalDouble.empty();
    }

    /** What the whole device has used since some fixed moment. */
    default OptionalDouble energyJoules() {
        return OptionalDouble.empty();
    }

    /** What is disturbing the device now, such as throttling, each with its remedy. */
    default List<String> warnings() {
        return List.of();
    }

    /** The probes of the backends that are on the class or module path. */
    static List<DeviceProbe> installed() {
        return ServiceLoader.load(DeviceProbe.class).stream()
                .map(ServiceLoader.Provider::get)
                .toList();
    }
}
