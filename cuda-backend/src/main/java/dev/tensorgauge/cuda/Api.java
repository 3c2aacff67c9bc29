package dev.tensorgauge.cuda;

import java.util.List;
import java.util.stream.Stream;

/** One of NVIDIA's three libraries. */
enum Api {
    DRIVER,
    CUBLAS,
    NVML;

    /** Its file names, best first. Unversioned names are left out, since they are often stubs. */
    List<String> fileNames(boolean windows, int driverMajor) {
        return switch (this) {
            case DRIVER -> List.of(windows ? "nvcuda.dll" : "libcuda.so.1");
            case NVML -> List.of(windows ? "nvml.dll" : "libnvidia-ml.so.1");
            case CUBLAS ->
                Stream.of(13, 12)
                        .filter(major -> major <= driverMajor)
                        .map(major -> windows ? "cublas64_" + major + ".dll" : "libcublas.so." + major)
                        .toList();
        };
    }
}
