/** The CUDA backend: the driver API, cuBLAS and NVML through the foreign function API. */
@NullMarked
package dev.tensorgauge.cuda;

import org.jspecify.annotations.NullMarked;
