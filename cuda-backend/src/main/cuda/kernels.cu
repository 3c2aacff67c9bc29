// Every kernel of the CUDA backend. tools/make_ptx.py compiles this file to the PTX that the jar carries.
//
// Arithmetic is fp32 throughout. The host has checked every index, so kernels trust them. No CUDA header is included,
// which lets NVRTC compile this with no toolkit, and g++ compile it for the test double.

#include "attend_row.cuh"
#include "attend_tiles.cuh"
#include "gemv.cuh"
#include "heads.cuh"
#include "reductions.cuh"
#include "rows.cuh"
