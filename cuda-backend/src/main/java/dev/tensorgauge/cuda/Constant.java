package dev.tensorgauge.cuda;

/** Every value that the backend takes from NVIDIA's headers, with the C expression that the tests check it against. */
enum Constant {
    CUDA_ERROR_OUT_OF_MEMORY(2),
    CUDA_ERROR_STUB_LIBRARY(34),
    CUDA_ERROR_NO_DEVICE(100),
    CUDA_ERROR_ILLEGAL_ADDRESS(700),
    CUDA_ERROR_LAUNCH_TIMEOUT(702),
    CUDA_ERROR_HARDWARE_STACK_ERROR(714),
    CUDA_ERROR_LAUNCH_FAILED(719),
    CUDA_ERROR_STREAM_CAPTURE_INVALIDATED(901),
    CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR(75),
    CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR(76),
    CU_STREAM_NON_BLOCKING(1),
    CU_STREAM_CAPTURE_MODE_RELAXED(2),
    CU_EVENT_DEFAULT(0),
    CU_EVENT_RECORD_EXTERNAL(1),

    CUBLAS_STATUS_ALLOC_FAILED(3),
    CUBLAS_OP_N(0),
    CUBLAS_OP_T(1),
    CUBLAS_COMPUTE_32F(68),
    CUBLAS_COMPUTE_32F_PEDANTIC(69),
    CUBLAS_GEMM_DEFAULT(-1),
    CUDA_R_32F(0),
    CUDA_R_16F(2),
    CUDA_R_16BF(14),

    MEMORY_SIZE("sizeof(nvmlMemory_v2_t)", 40),
    MEMORY_VERSION("nvmlMemory_v2", 40 | 2 << 24),
    MEMORY_USED_OFFSET("offsetof(nvmlMemory_v2_t, used)", 32),
    UTILIZATION_SIZE("sizeof(nvmlUtilization_t)", 8),
    UTILIZATION_GPU_OFFSET("offsetof(nvmlUtilization_t, gpu)", 0),
    PROCESS_SIZE("sizeof(nvmlProcessInfo_t)", 24),
    THROTTLED_BY_POWER("nvmlClocksThrottleReasonSwPowerCap | nvmlClocksThrottleReasonHwPowerBrakeSlowdown", 0x84),
    THROTTLED_BY_HEAT("nvmlClocksThrottleReasonSwThermalSlowdown | nvmlClocksThrottleReasonHwThermalSlowdown", 0x60),
    THROTTLED_BY_HARDWARE("nvmlClocksThrottleReasonHwSlowdown", 0x8);

    final String expression;
    final int value;

    Constant(int value) {
        this.expression = name();
        this.value = value;
    }

    Constant(String expression, int value) {
        this.expression = expression;
        this.value = value;
    }
}
