package dev.tensorgauge.cuda;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What a machine has of CUDA. Looking creates no context, and so takes no device memory. Thread-safe. */
final class Installation {
    private static final int LEAST_DRIVER_VERSION = 12_000;
    private static final String SEE_DOCTOR = " (tensorgauge doctor shows what was searched)";
    private static final String NEWER_DRIVER = "install NVIDIA driver 525 or later";

    private static final class OfThisMachine {
        static final Installation INSTANCE = new Installation(LibrarySearch.of(System.getenv()));
    }

    private final LibrarySearch search;
    private final Map<Api, Optional<NativeLibrary>> optional = new EnumMap<>(Api.class);
    private List<Gpu> gpus = List.of();
    private int driverVersion;
    private @Nullable String problem;

    Installation(LibrarySearch search) {
        this.search = search;
        try {
            problem = findGpus();
        } catch (IllegalCallerException _) {
            problem = "this JVM denies native access; add --enable-native-access=ALL-UNNAMED, or"
                    + " --enable-native-access=dev.tensorgauge.cuda on the module path";
        } catch (CudaException e) {
            problem = e.getMessage() + "; " + remedy(e);
        }
    }

    static Installation current() {
        return OfThisMachine.INSTANCE;
    }

    /** Returns the problem, if there is one. */
    private @Nullable String findGpus() {
        NativeLibrary driver = search.find(Api.DRIVER, 0).orElse(null);
        if (driver == null) {
            return "no usable NVIDIA driver was found; " + NEWER_DRIVER + ", and start a container with --gpus all"
                    + SEE_DOCTOR;
        }
        driver.call(NativeFunction.INIT, 0);
        driverVersion = (int) driver.resultFirst(NativeFunction.DRIVER_VERSION);
        if (driverVersion < LEAST_DRIVER_VERSION) {
            return "the driver supports only CUDA " + driverVersion() + ", and 12.0 is needed; " + NEWER_DRIVER;
        }
        gpus = IntStream.range(0, (int) driver.resultFirst(NativeFunction.DEVICE_COUNT))
                .mapToObj(ordinal -> Gpu.read(driver, ordinal))
                .toList();
        return null;
    }

    private static String remedy(CudaException failure) {
        if (failure.is(Constant.CUDA_ERROR_STUB_LIBRARY)) {
            return "the library is a toolkit's stub, so take its stubs folder off the library path, and "
                    + NEWER_DRIVER;
        }
        return failure.is(Constant.CUDA_ERROR_NO_DEVICE)
                ? "the driver sees no GPU, so check nvidia-smi and CUDA_VISIBLE_DEVICES"
                : "check that nvidia-smi works, and reboot if the driver was just updated";
    }

    List<Gpu> gpus() {
        return gpus;
    }

    /** The cause and the remedy, if there is no such GPU. */
    Optional<String> whyAbsent(int ordinal) {
        if (problem == null && (ordinal < 0 || ordinal >= gpus.size())) {
            return Optional.of("there is no GPU " + ordinal + " among the " + gpus.size()
                    + " that the driver sees; count from cuda:0, and check CUDA_VISIBLE_DEVICES");
        }
        return Optional.ofNullable(problem);
    }

    /** The cause and the remedy, if the backend can't run on that GPU. */
    Optional<String> whyUnusable(int ordinal) {
        return whyAbsent(ordinal)
                .or(() -> gpus.get(ordinal).whyTooOld())
                .or(() -> library(Api.CUBLAS).isPresent()
                        ? Optional.empty()
                        : Optional.of("no cuBLAS " + (driverVersion >= 13_000 ? "12 or 13" : "12")
                                + " was found; install it (pip's nvidia-cublas-cu12 or conda-forge's libcublas will do), and put"
                                + " its folder in " + LibrarySearch.PATH_VARIABLE + SEE_DOCTOR));
    }

    /** cuBLAS or NVML, loaded when first asked for: cuBLAS alone maps hundreds of megabytes. */
    synchronized Optional<NativeLibrary> library(Api api) {
        return optional.computeIfAbsent(api, _ -> search.find(api, driverVersion / 1000));
    }

    private String driverVersion() {
        return driverVersion / 1000 + "." + driverVersion % 1000 / 10;
    }

    List<String> describe() {
        List<String> lines = new ArrayList<>();
        if (problem == null) {
            lines.add("driver: CUDA " + driverVersion());
            gpus.forEach(gpu -> lines.add(gpu.toString()));
            lines.add("cuBLAS: " + (library(Api.CUBLAS).isPresent() ? "present" : "missing"));
            lines.add("NVML, for utilization, power and energy: "
                    + (library(Api.NVML).isPresent() ? "present" : "missing"));
        }
        search.tried().forEach(place -> lines.add("searched " + place));
        return lines;
    }
}
