package dev.tensorgauge.cuda;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemoryLayout;
import java.util.List;

/**
 * Every native function that the backend calls. Symbols are spelled out, because the version suffixes are C macros: a
 * plain {@code cuMemAlloc} links, and takes a 32-bit size. The tests hold this table against NVIDIA's headers.
 */
enum NativeFunction {
    ERROR_NAME("cuGetErrorName", "i(ip)"),
    INIT("cuInit", "i(i)"),
    DRIVER_VERSION("cuDriverGetVersion", "i(p)"),
    DEVICE_COUNT("cuDeviceGetCount", "i(p)"),
    DEVICE("cuDeviceGet", "i(pi)"),
    DEVICE_NAME("cuDeviceGetName", "i(pii)"),
    DEVICE_BUS_ID("cuDeviceGetPCIBusId", "i(pii)"),
    DEVICE_ATTRIBUTE("cuDeviceGetAttribute", "i(pii)"),
    DEVICE_MEMORY("cuDeviceTotalMem_v2", "i(pi)"),
    CONTEXT_STATE("cuDevicePrimaryCtxGetState", "i(ipp)"),
    CONTEXT_RETAIN("cuDevicePrimaryCtxRetain", "i(pi)"),
    CONTEXT_PUSH("cuCtxPushCurrent_v2", "i(p)"),
    CONTEXT_POP("cuCtxPopCurrent_v2", "i(p)"),
    CONTEXT_SYNCHRONIZE("cuCtxSynchronize", "i()"),
    MEMORY_INFO("cuMemGetInfo_v2", "i(pp)"),
    ALLOCATE("cuMemAlloc_v2", "i(pl)"),
    FREE("cuMemFree_v2", "i(l)"),
    ALLOCATE_PINNED("cuMemAllocHost_v2", "i(pl)"),
    FREE_PINNED("cuMemFreeHost", "i(p)"),
    COPY_TO_DEVICE("cuMemcpyHtoDAsync_v2", "i(lplp)"),
    COPY_TO_HOST("cuMemcpyDtoHAsync_v2", "i(pllp)"),
    COPY_ON_DEVICE("cuMemcpyDtoDAsync_v2", "i(lllp)"),
    FILL_WORDS("cuMemsetD32Async", "i(lilp)"),
    MODULE_LOAD("cuModuleLoadData", "i(pp)"),
    MODULE_UNLOAD("cuModuleUnload", "i(p)"),
    MODULE_FUNCTION("cuModuleGetFunction", "i(ppp)"),
    LAUNCH("cuLaunchKernel", "i(piiiiiiippp)"),
    STREAM_CREATE("cuStreamCreate", "i(pi)"),
    STREAM_DESTROY("cuStreamDestroy_v2", "i(p)"),
    STREAM_SYNCHRONIZE("cuStreamSynchronize", "i(p)"),
    CAPTURE_BEGIN("cuStreamBeginCapture_v2", "i(pi)"),
    CAPTURE_END("cuStreamEndCapture", "i(pp)"),
    GRAPH_DESTROY("cuGraphDestroy", "i(p)"),
    GRAPH_INSTANTIATE("cuGraphInstantiateWithFlags", "i(ppl)"),
    GRAPH_LAUNCH("cuGraphLaunch", "i(pp)"),
    GRAPH_EXECUTABLE_DESTROY("cuGraphExecDestroy", "i(p)"),
    EVENT_CREATE("cuEventCreate", "i(pi)"),
    EVENT_DESTROY("cuEventDestroy_v2", "i(p)"),
    EVENT_RECORD("cuEventRecordWithFlags", "i(ppi)"),
    // Its _v2 has the same signature, and exists only from CUDA 12.8.
    EVENT_ELAPSED("cuEventElapsedTime", "i(ppp)"),

    BLAS_STATUS_NAME("cublasGetStatusName", "p(i)"),
    BLAS_CREATE("cublasCreate_v2", "i(p)"),
    BLAS_DESTROY("cublasDestroy_v2", "i(p)"),
    BLAS_SET_STREAM("cublasSetStream_v2", "i(pp)"),
    BLAS_SET_WORKSPACE("cublasSetWorkspace_v2", "i(ppl)"),
    BLAS_GEMM("cublasGemmEx", "i(piiiiippiipiippiiii)"),
    BLAS_GEMM_BATCH("cublasGemmStridedBatchedEx", "i(piiiiippiilpiilppiiliii)"),

    NVML_ERROR_TEXT("nvmlErrorString", "p(i)"),
    NVML_INIT("nvmlInit_v2", "i()"),
    NVML_DEVICE("nvmlDeviceGetHandleByPciBusId_v2", "i(pp)"),
    NVML_MEMORY("nvmlDeviceGetMemoryInfo_v2", "i(pp)"),
    NVML_UTILIZATION("nvmlDeviceGetUtilizationRates", "i(pp)"),
    NVML_POWER("nvmlDeviceGetPowerUsage", "i(pp)"),
    NVML_ENERGY("nvmlDeviceGetTotalEnergyConsumption", "i(pp)"),
    NVML_THROTTLING("nvmlDeviceGetCurrentClocksThrottleReasons", "i(pp)"),
    NVML_PROCESSES("nvmlDeviceGetComputeRunningProcesses_v3", "i(ppp)");

    final String symbol;

    /** The result and the arguments: i for 32 bits, l for 64, and p for a pointer. */
    final String signature;

    NativeFunction(String symbol, String signature) {
        this.symbol = symbol;
        this.signature = signature;
    }

    Api api() {
        return symbol.startsWith("cublas") ? Api.CUBLAS : symbol.startsWith("nvml") ? Api.NVML : Api.DRIVER;
    }

    /** Pointers cross as longs, which every 64-bit ABI passes in the same way. */
    FunctionDescriptor descriptor() {
        List<MemoryLayout> layouts = signature
                .chars()
                .filter(Character::isLetter)
                .<MemoryLayout>mapToObj(kind -> kind == 'i' ? JAVA_INT : JAVA_LONG)
                .toList();
        return FunctionDescriptor.of(
                layouts.getFirst(), layouts.subList(1, layouts.size()).toArray(MemoryLayout[]::new));
    }
}
