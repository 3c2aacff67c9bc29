// NVML, whose readings are whatever a test has set. A sensor that none has set is not supported.
#include <nvml.h>

#include <cstdio>

#include "emulator.h"

using Status = nvmlReturn_t;

namespace {

std::string of(nvmlDevice_t device, const char* name) { return name + (" " + std::to_string(size_t(device) - 1)); }

template <class T>
nvmlReturn_t sense(nvmlDevice_t device, const char* sensor, T* value) {
  *value = T(setting(of(device, sensor)));
  return *value ? NVML_SUCCESS : NVML_ERROR_NOT_SUPPORTED;
}

}  // namespace

extern "C" {

const char* nvmlErrorString(nvmlReturn_t) { return "Not Supported"; }

nvmlReturn_t nvmlInit_v2() {
  ENTER;
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetHandleByPciBusId_v2(const char* busId, nvmlDevice_t* device) {
  ENTER;
  unsigned long bus;
  REQUIRE(setting("calls nvmlInit_v2") > 0 && sscanf(busId, "0000:%lx:00.0", &bus) == 1, NVML_ERROR_NOT_FOUND);
  *device = reinterpret_cast<nvmlDevice_t>(bus + 1);
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetMemoryInfo_v2(nvmlDevice_t device, nvmlMemory_v2_t* memory) {
  ENTER;
  REQUIRE(memory->version == nvmlMemory_v2, NVML_ERROR_ARGUMENT_VERSION_MISMATCH);
  memory->total = setting("capacity");
  memory->reserved = 1;
  memory->used = setting(of(device, "bytes")) + setting(of(device, "foreign bytes"));
  memory->free = memory->total - memory->used;
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetUtilizationRates(nvmlDevice_t device, nvmlUtilization_t* rates) {
  ENTER;
  rates->memory = 1;
  return sense(device, "busy", &rates->gpu);
}

nvmlReturn_t nvmlDeviceGetPowerUsage(nvmlDevice_t device, unsigned* milliwatts) {
  ENTER;
  return sense(device, "milliwatts", milliwatts);
}

nvmlReturn_t nvmlDeviceGetTotalEnergyConsumption(nvmlDevice_t device, unsigned long long* millijoules) {
  ENTER;
  return sense(device, "millijoules", millijoules);
}

nvmlReturn_t nvmlDeviceGetCurrentClocksThrottleReasons(nvmlDevice_t device, unsigned long long* reasons) {
  ENTER;
  return sense(device, "throttling", reasons);
}

nvmlReturn_t nvmlDeviceGetComputeRunningProcesses_v3(nvmlDevice_t, unsigned* count, nvmlProcessInfo_t* processes) {
  ENTER;
  REQUIRE(*count >= setting("processes"), NVML_ERROR_INSUFFICIENT_SIZE);
  *count = setting("processes");
  for (unsigned i = 0; i < *count; i++) processes[i] = {};
  return NVML_SUCCESS;
}
}
