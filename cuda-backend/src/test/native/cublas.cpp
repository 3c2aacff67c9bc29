// cuBLAS over a real BLAS, so that the column-major convention is not our own reading of it.
#include <cublas_v2.h>

#include <map>

#include "emulator.h"

using Status = cublasStatus_t;

extern "C" void sgemm_(const char* transposeA, const char* transposeB, const int* m, const int* n, const int* k,
                       const float* alpha, const float* a, const int* lda, const float* b, const int* ldb,
                       const float* beta, float* c, const int* ldc, size_t lengthA, size_t lengthB);

namespace {

struct Setup {
  cudaStream_t stream;
  bool hasWorkspace;
};

std::map<cublasHandle_t, Setup> setups;

struct Operand {
  const void* address;
  cudaDataType type;
  int rows, columns, leading;
  long long stride;

  size_t elementBytes() const { return type == CUDA_R_32F ? 4 : 2; }

  Operand inBatch(int index) const {
    return {static_cast<const char*>(address) + index * stride * elementBytes(), type, rows, columns, leading, 0};
  }

  size_t elements() const { return size_t(leading) * (columns - 1) + rows; }

  bool isValid() const {
    return rows > 0 && columns > 0 && leading >= rows &&
           isDeviceMemory(size_t(address), elements() * elementBytes());
  }

  std::vector<float> widened() const {
    std::vector<float> values(elements());
    for (size_t i = 0; i < values.size(); i++) {
      values[i] = type == CUDA_R_32F   ? static_cast<const float*>(address)[i]
                  : type == CUDA_R_16F ? float(static_cast<const _Float16*>(address)[i])
                                       : __builtin_bit_cast(float, static_cast<const uint16_t*>(address)[i] * 65536u);
    }
    return values;
  }
};

// `a` and `b` are given as they are used, which is after any transposition.
Status multiply(cublasHandle_t handle, cublasOperation_t opA, cublasOperation_t opB, const void* alpha, Operand a,
                Operand b, const void* beta, Operand c, int count, cublasComputeType_t compute,
                cublasGemmAlgo_t algorithm) {
  REQUIRE(isHandle(handle, "cublas") && setups[handle].hasWorkspace, CUBLAS_STATUS_NOT_INITIALIZED);
  REQUIRE(compute == CUBLAS_COMPUTE_32F || compute == CUBLAS_COMPUTE_32F_PEDANTIC, CUBLAS_STATUS_NOT_SUPPORTED);
  REQUIRE(a.type == b.type && c.type == CUDA_R_32F && algorithm == CUBLAS_GEMM_DEFAULT, CUBLAS_STATUS_NOT_SUPPORTED);
  REQUIRE(a.type == CUDA_R_32F || a.type == CUDA_R_16F || (a.type == CUDA_R_16BF && setting("capability") >= 80),
          CUBLAS_STATUS_NOT_SUPPORTED);
  REQUIRE(count == 1 || (count > 1 && c.stride >= (long long)c.elements()), CUBLAS_STATUS_INVALID_VALUE);
  int depth = a.columns;
  if (opA != CUBLAS_OP_N) std::swap(a.rows, a.columns);
  if (opB != CUBLAS_OP_N) std::swap(b.rows, b.columns);
  float factor = *static_cast<const float*>(alpha), keep = *static_cast<const float*>(beta);
  int failure = enqueue(setups[handle].stream, [=] {
    setting("launches run")++;
    for (int i = 0; i < count; i++) {
      Operand left = a.inBatch(i), right = b.inBatch(i), product = c.inBatch(i);
      if (!left.isValid() || !right.isValid() || !product.isValid()) return violation(700, "a GEMM out of bounds");
      if (setting("skip kernels")) continue;
      sgemm_(opA == CUBLAS_OP_N ? "N" : "T", opB == CUBLAS_OP_N ? "N" : "T", &c.rows, &c.columns, &depth, &factor,
             left.widened().data(), &a.leading, right.widened().data(), &b.leading, &keep,
             static_cast<float*>(const_cast<void*>(product.address)), &c.leading, 1, 1);
    }
    return 0;
  });
  return failure ? CUBLAS_STATUS_EXECUTION_FAILED : CUBLAS_STATUS_SUCCESS;
}

}  // namespace

extern "C" {

const char* cublasGetStatusName(cublasStatus_t status) {
  return status == CUBLAS_STATUS_ALLOC_FAILED ? "CUBLAS_STATUS_ALLOC_FAILED" : "CUBLAS_STATUS_INTERNAL_ERROR";
}

cublasStatus_t cublasCreate(cublasHandle_t* handle) {
  ENTER_CONTEXT;
  *handle = static_cast<cublasHandle_t>(createHandle("cublas"));
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasDestroy(cublasHandle_t handle) {
  ENTER_CONTEXT;
  setups.erase(handle);
  return Status(destroyHandle(handle, "cublas"));
}

cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream) {
  ENTER_CONTEXT;
  REQUIRE(isHandle(handle, "cublas") && isHandle(stream, "stream"), CUBLAS_STATUS_INVALID_VALUE);
  setups[handle] = {stream, false};
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetWorkspace(cublasHandle_t handle, void* workspace, size_t bytes) {
  ENTER_CONTEXT;
  REQUIRE(isHandle(handle, "cublas"), CUBLAS_STATUS_NOT_INITIALIZED);
  REQUIRE(size_t(workspace) % 256 == 0 && isDeviceMemory(size_t(workspace), bytes), CUBLAS_STATUS_INVALID_VALUE);
  setups[handle].hasWorkspace = true;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasGemmEx(cublasHandle_t handle, cublasOperation_t opA, cublasOperation_t opB, int m, int n, int k,
                            const void* alpha, const void* a, cudaDataType typeA, int lda, const void* b,
                            cudaDataType typeB, int ldb, const void* beta, void* c, cudaDataType typeC, int ldc,
                            cublasComputeType_t compute, cublasGemmAlgo_t algorithm) {
  ENTER_CONTEXT;
  return multiply(handle, opA, opB, alpha, {a, typeA, m, k, lda, 0}, {b, typeB, k, n, ldb, 0}, beta,
                  {c, typeC, m, n, ldc, 0}, 1, compute, algorithm);
}

cublasStatus_t cublasGemmStridedBatchedEx(cublasHandle_t handle, cublasOperation_t opA, cublasOperation_t opB, int m,
                                          int n, int k, const void* alpha, const void* a, cudaDataType typeA, int lda,
                                          long long strideA, const void* b, cudaDataType typeB, int ldb,
                                          long long strideB, const void* beta, void* c, cudaDataType typeC, int ldc,
                                          long long strideC, int count, cublasComputeType_t compute,
                                          cublasGemmAlgo_t algorithm) {
  ENTER_CONTEXT;
  return multiply(handle, opA, opB, alpha, {a, typeA, m, k, lda, strideA}, {b, typeB, k, n, ldb, strideB}, beta,
                  {c, typeC, m, n, ldc, strideC}, count, compute, algorithm);
}
}
