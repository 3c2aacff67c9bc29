package dev.tensorgauge.cuda;

import dev.tensorgauge.profile.DeviceProbe;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Shows an NVIDIA GPU to the profilers, whichever runtime is using it. It needs the driver alone.
 *
 * <pre>{@code
 * Benchmark.of(myGpuModel.onDevice(CudaProbe.of(0))).run();
 * }</pre>
 */
public final class CudaProbe implements DeviceProbe {
    private final List<Gpu> gpus;
    private final Map<Gpu, Nvml> sensors = new HashMap<>();
    private @Nullable Gpu shown;
    private volatile @Nullable Runnable waitForDevice;

    /**
     * The probe that the profilers find by themselves. Among several GPUs it keeps to the first that it sees this process
     * use. Until then, and on a machine with none, every figure is absent.
     */
    public CudaProbe() {
        this(Installation.current(), Installation.current().gpus());
    }

    CudaProbe(Installation installation, int ordinal) {
        this(installation, List.of(installation.gpus().get(ordinal)));
    }

    CudaProbe(Installation installation, List<Gpu> gpus) {
        this.gpus = gpus;
        gpus.forEach(gpu -> installation
                .library(Api.NVML)
                .flatMap(library -> Nvml.open(library, gpu))
                .ifPresent(nvml -> sensors.put(gpu, nvml)));
    }

    /**
     * One GPU, counted from 0 as CUDA does.
     *
     * @throws IllegalArgumentException with the cause and the remedy, if there is no such GPU
     */
    public static CudaProbe of(int ordinal) {
        Installation.current().whyAbsent(ordinal).ifPresent(why -> {
            throw new IllegalArgumentException("cuda:" + ordinal + " can't be watched: " + why);
        });
        return new CudaProbe(Installation.current(), ordinal);
    }

    /** Never one GPU and then another, since readings are subtracted from each other. */
    private synchronized Optional<Gpu> gpu() {
        if (shown == null) {
            // A context outlives the models that used it, so one that holds a model now comes first.
            shown = gpus.stream()
                    .filter(gpu -> gpus.size() == 1 || gpu.isInUse())
                    .min(Comparator.comparing(gpu -> gpu.heldBytes().get() == 0))
                    .orElse(null);
        }
        return Optional.ofNullable(shown);
    }

    private OptionalLong sense(Function<Nvml, OptionalLong> sensor) {
        return gpu().map(sensors::get).map(sensor).orElse(OptionalLong.empty());
    }

    private OptionalDouble sense(Function<Nvml, OptionalLong> sensor, double perUnit) {
        return sense(sensor).stream().mapToDouble(value -> value / perUnit).findFirst();
    }

    @Override
    public String name() {
        return gpu().map(Gpu::label).orElse("cuda");
    }

    /** Waits for the primary context, which the CUDA runtime and so nearly every library uses. */
    @Override
    public void synchronize() {
        Runnable wait = waitForDevice;
        if (wait == null) {
            // Retaining a context that nobody uses would create it, at the cost of hundreds of megabytes.
            wait = gpu().filter(Gpu::isInUse).map(CudaProbe::waitFor).orElse(null);
            waitForDevice = wait;
        }
        if (wait != null) {
            wait.run();
        }
    }

    private static Runnable waitFor(Gpu gpu) {
        Context context = new Context(gpu);
        Runnable synchronize = gpu.driver().prepare(NativeFunction.CONTEXT_SYNCHRONIZE);
        Runnable betweenCaptures = () -> {
            synchronized (Context.CAPTURE_LOCK) {
                synchronize.run();
            }
        };
        return () -> context.run(betweenCaptures);
    }

    @Override
    public OptionalLong deviceBytes() {
        return gpu().stream().mapToLong(gpu -> gpu.heldBytes().get()).findFirst();
    }

    @Override
    public OptionalLong deviceUsedBytes() {
        return sense(Nvml::usedBytes);
    }

    @Override
    public OptionalLong deviceCapacityBytes() {
        return gpu().stream().mapToLong(Gpu::capacityBytes).findFirst();
    }

    @Override
    public OptionalDouble utilization() {
        return sense(Nvml::busyPercent, 100);
    }

    @Override
    public OptionalDouble powerWatts() {
        return sense(Nvml::milliwatts, 1000);
    }

    @Override
    public OptionalDouble energyJoules() {
        return sense(Nvml::millijoules, 1000);
    }

    @Override
    public List<String> warnings() {
        List<String> warnings = new ArrayList<>();
        boolean inUse = gpu().filter(Gpu::isInUse).isPresent();
        if (gpu().isPresent() && !inUse) {
            warnings.add(
                    "this process has no primary context on " + name() + ", so no call was waited for, and latency may"
                            + " be only that of a launch; check the GPU's number, or wait for the GPU inside the call");
        }
        if (gpu().isPresent() && gpu().map(sensors::get).isEmpty()) {
            warnings.add(
                    "NVML can't be used, so the GPU's utilization, power and throttling are unknown; check that nvidia-smi works");
        }
        long reasons = sense(Nvml::throttleReasons).orElse(0);
        if ((reasons & Constant.THROTTLED_BY_HEAT.value) != 0) {
            warnings.add("the GPU is throttled by heat; let it cool, or improve its cooling");
        } else if ((reasons & Constant.THROTTLED_BY_POWER.value) != 0) {
            warnings.add("the GPU is throttled by its power limit; lock its clocks lower for steady figures");
        } else if ((reasons & Constant.THROTTLED_BY_HARDWARE.value) != 0) {
            warnings.add("the GPU's hardware has slowed its clocks; check its power supply and cooling");
        }
        if (sense(Nvml::processes).orElse(0) > (inUse ? 1 : 0)) {
            warnings.add("another process is using the GPU, which slows calls and counts in its memory and energy;"
                    + " use an idle one");
        }
        return warnings;
    }
}
