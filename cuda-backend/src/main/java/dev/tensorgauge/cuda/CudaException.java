package dev.tensorgauge.cuda;

/** A native call that did not succeed, with NVIDIA's name for the status. */
final class CudaException extends IllegalStateException {
    private final int status;

    CudaException(NativeFunction function, int status, String statusName) {
        super(function.symbol + " failed with " + statusName + " (" + status + ")" + remedy(function.api(), status));
        this.status = status;
    }

    boolean is(Constant error) {
        return status == error.value;
    }

    private static String remedy(Api api, int status) {
        if ((api == Api.DRIVER && status == Constant.CUDA_ERROR_OUT_OF_MEMORY.value)
                || (api == Api.CUBLAS && status == Constant.CUBLAS_STATUS_ALLOC_FAILED.value)) {
            return "; the GPU is out of memory, so use a smaller shape or precision";
        }
        if (api == Api.DRIVER && status == Constant.CUDA_ERROR_STREAM_CAPTURE_INVALIDATED.value) {
            return "; another library of this process keeps waiting for the whole GPU, so pause it while a shape is"
                    + " prepared";
        }
        boolean sticky = status == Constant.CUDA_ERROR_ILLEGAL_ADDRESS.value
                || status == Constant.CUDA_ERROR_LAUNCH_TIMEOUT.value
                || (status >= Constant.CUDA_ERROR_HARDWARE_STACK_ERROR.value
                        && status <= Constant.CUDA_ERROR_LAUNCH_FAILED.value);
        return api == Api.DRIVER && sticky
                ? "; an earlier kernel may be the cause, and this process can't use the GPU again, so start another"
                : "";
    }
}
