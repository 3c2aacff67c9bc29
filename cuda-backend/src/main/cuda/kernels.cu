// Every kernel of the CUDA backend. tools/make_ptx.py compiles this file to the PTX that the jar carries.
//
// Activations are dense, row-major fp32. The host has checked every index, so kernels trust them. No CUDA header is
// included, which lets NVRTC compile this with no toolkit, and g++ compile it for the test double.

#include "attention.cuh"
#include "rows.cuh"
#include "weights.cuh"
