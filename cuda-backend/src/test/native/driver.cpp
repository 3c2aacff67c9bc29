// The driver API, defined against NVIDIA's own header.
#include <cuda.h>
#include <dlfcn.h>

#include <cstdio>
#include <cstring>
#include <map>
#include <thread>
#include <utility>

#include "emulator.h"

using Status = CUresult;
using Work = std::vector<std::function<int()>>;

namespace {

struct Handle {
  std::string kind;
  int device;
  Work work;  // A stream's queue, or a graph's nodes.
  Work captured;
  bool capturing = false;
  bool voided = false;
  std::thread::id capturer;
  double recordedMillis = -1;
};

struct Allocation {
  size_t bytes;
  int device;
  bool pinned;
};

std::map<const void*, Handle> handles;
std::map<size_t, Allocation> allocations;
std::string kernelsPath;
thread_local std::vector<int> contexts;

long& retains(int device) { return setting("retains " + std::to_string(device)); }
long& usedBytes(int device) { return setting("bytes " + std::to_string(device)); }
CUcontext contextOf(int device) { return reinterpret_cast<CUcontext>(0x7000L + device); }
bool isDevice(int device) { return setting("calls cuInit") > 0 && device >= 0 && device < setting("devices"); }

bool anyCapture(bool onThisThread) {
  for (auto& [_, handle] : handles) {
    if (handle.capturing && (!onThisThread || handle.capturer == std::this_thread::get_id())) return true;
  }
  return false;
}

// The allocation that holds an address, or an empty range.
Range rangeOf(size_t address, bool pinned, int device) {
  auto after = allocations.upper_bound(address);
  if (after == allocations.begin()) return {};
  auto& [begin, allocation] = *--after;
  bool fits = address < begin + allocation.bytes && allocation.pinned == pinned && allocation.device == device;
  return fits ? Range{begin, begin + allocation.bytes} : Range{};
}

bool isPinned(const void* address, size_t bytes) {
  return size_t(address) + bytes <= rangeOf(size_t(address), true, contexts.back()).end;
}

// New memory reads as NaN, or as -1.
CUresult allocate(size_t* address, size_t bytes, bool pinned) {
  REQUIRE(!anyCapture(true), CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
  REQUIRE(bytes > 0, CUDA_ERROR_INVALID_VALUE);
  int device = contexts.back();
  if (!pinned && usedBytes(device) + long(bytes) > setting("capacity")) return CUDA_ERROR_OUT_OF_MEMORY;
  *address = size_t(memset(aligned_alloc(256, bytes / 256 * 256 + 512), 0xff, bytes));
  allocations[*address] = {bytes, device, pinned};
  usedBytes(device) += pinned ? 0 : bytes;
  setting("live")++;
  return CUDA_SUCCESS;
}

CUresult drain(Handle& stream) {
  Work work = std::move(stream.work);
  stream.work.clear();
  for (auto& step : work) {
    if (!setting("sticky")) setting("sticky") = step();
  }
  return CUresult(setting("sticky"));
}

CUresult drainAll() {
  for (auto& [_, handle] : handles) {
    if (handle.kind == "stream" && handle.device == contexts.back()) drain(handle);
  }
  return CUresult(setting("sticky"));
}

// As the real ones do, frees wait for the device.
CUresult release(size_t address, bool pinned) {
  REQUIRE(!anyCapture(false), CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
  REQUIRE(address != 0 && rangeOf(address, pinned, contexts.back()).begin == address, CUDA_ERROR_INVALID_VALUE);
  drainAll();
  usedBytes(contexts.back()) -= pinned ? 0 : allocations[address].bytes;
  allocations.erase(address);
  free(reinterpret_cast<void*>(address));
  setting("live")--;
  return CUDA_SUCCESS;
}

template <class T>
CUresult create(T* handle, const char* kind) {
  *handle = static_cast<T>(createHandle(kind));
  return CUDA_SUCCESS;
}

std::string besideThisLibrary(const char* name) {
  Dl_info self;
  dladdr(reinterpret_cast<void*>(&retains), &self);
  std::string path = self.dli_fname;
  return path.substr(0, path.rfind('/') + 1) + name;
}

}  // namespace

void resetDriver() {
  for (auto& [address, _] : allocations) free(reinterpret_cast<void*>(address));
  allocations.clear();
  handles.clear();
  kernelsPath.clear();
}

int needsContext(const char* function) {
  if (contexts.empty() || retains(contexts.back()) == 0) {
    return violation(CUDA_ERROR_INVALID_CONTEXT, std::string(function) + " on a thread with no live context");
  }
  return int(setting("sticky"));
}

void* createHandle(const char* kind) {
  static size_t next = 0x100000;
  void* handle = reinterpret_cast<void*>(next += 16);
  handles[handle].kind = kind;
  handles[handle].device = contexts.back();
  setting("live")++;
  return handle;
}

bool isHandle(const void* handle, const char* kind) {
  auto found = handles.find(handle);
  return found != handles.end() && found->second.kind == kind && found->second.device == contexts.back();
}

int destroyHandle(const void* handle, const char* kind) {
  REQUIRE(isHandle(handle, kind) && !handles[handle].capturing, CUDA_ERROR_INVALID_HANDLE);
  handles.erase(handle);
  setting("live")--;
  return CUDA_SUCCESS;
}

bool isDeviceMemory(size_t address, size_t bytes) {
  return address + bytes <= rangeOf(address, false, contexts.back()).end;
}

int enqueue(const void* stream, std::function<int()> work) {
  REQUIRE(isHandle(stream, "stream"), CUDA_ERROR_INVALID_HANDLE);
  Handle& queue = handles[stream];
  // Stands for another library that waits for the whole device, so many nodes into each of so many captures.
  if (queue.capturing && !queue.voided && setting("void captures") > 0 &&
      long(queue.captured.size()) == setting("void after")) {
    setting("void captures")--;
    queue.voided = true;
  }
  if (queue.voided) return CUDA_ERROR_STREAM_CAPTURE_INVALIDATED;
  (queue.capturing ? queue.captured : queue.work).push_back(std::move(work));
  return CUDA_SUCCESS;
}

extern "C" {

void doubleUseKernels(const char* path) { kernelsPath = path; }

CUresult cuGetErrorName(CUresult error, const char** name) {
#define NAMED(status) {status, #status}
  static const std::map<CUresult, const char*> names = {
      NAMED(CUDA_ERROR_OUT_OF_MEMORY),   NAMED(CUDA_ERROR_NO_DEVICE),          NAMED(CUDA_ERROR_INVALID_CONTEXT),
      NAMED(CUDA_ERROR_ILLEGAL_ADDRESS), NAMED(CUDA_ERROR_MISALIGNED_ADDRESS), NAMED(CUDA_ERROR_UNKNOWN),
      NAMED(CUDA_ERROR_UNSUPPORTED_PTX_VERSION), NAMED(CUDA_ERROR_STREAM_CAPTURE_INVALIDATED)};
  *name = names.count(error) ? names.at(error) : nullptr;
  return *name ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuInit(unsigned flags) {
  ENTER;
  REQUIRE(flags == 0, CUDA_ERROR_INVALID_VALUE);
  return setting("devices") > 0 ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE;
}

CUresult cuDriverGetVersion(int* version) {
  ENTER;
  *version = setting("driver version");
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int* count) {
  ENTER;
  *count = setting("devices");
  return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  ENTER;
  REQUIRE(isDevice(ordinal), CUDA_ERROR_INVALID_DEVICE);
  *device = ordinal;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char* name, int length, CUdevice) {
  ENTER;
  snprintf(name, length, "TEST DOUBLE, not a GPU");
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetPCIBusId(char* id, int length, CUdevice device) {
  ENTER;
  snprintf(id, length, "0000:%02x:00.0", device);
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice) {
  ENTER;
  bool major = attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR;
  REQUIRE(major || attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, CUDA_ERROR_INVALID_VALUE);
  *value = major ? setting("capability") / 10 : setting("capability") % 10;
  return CUDA_SUCCESS;
}

CUresult cuDeviceTotalMem(size_t* bytes, CUdevice) {
  ENTER;
  *bytes = setting("capacity");
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned* flags, int* active) {
  ENTER;
  *flags = 0;
  *active = retains(device) > 0;
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  ENTER;
  retains(device)++;
  *context = contextOf(device);
  return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent(CUcontext context) {
  ENTER;
  int device = int(size_t(context) - size_t(contextOf(0)));
  REQUIRE(retains(device) > 0, CUDA_ERROR_INVALID_CONTEXT);
  contexts.push_back(device);
  setting("live")++;
  return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent(CUcontext* context) {
  ENTER;
  REQUIRE(!contexts.empty(), CUDA_ERROR_INVALID_CONTEXT);
  *context = contextOf(contexts.back());
  contexts.pop_back();
  setting("live")--;
  return CUDA_SUCCESS;
}

CUresult cuCtxSynchronize() {
  ENTER_CONTEXT;
  REQUIRE(!anyCapture(false), CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
  return drainAll();
}

CUresult cuMemGetInfo(size_t* free, size_t* total) {
  ENTER_CONTEXT;
  *total = setting("capacity");
  *free = *total - usedBytes(contexts.back());
  return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr* address, size_t bytes) {
  ENTER_CONTEXT;
  return allocate(reinterpret_cast<size_t*>(address), bytes, false);
}

CUresult cuMemAllocHost(void** address, size_t bytes) {
  ENTER_CONTEXT;
  return allocate(reinterpret_cast<size_t*>(address), bytes, true);
}

CUresult cuMemFree(CUdeviceptr address) {
  ENTER_CONTEXT;
  return release(address, false);
}

CUresult cuMemFreeHost(void* address) {
  ENTER_CONTEXT;
  return release(size_t(address), true);
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, size_t bytes, CUstream stream) {
  ENTER_CONTEXT;
  REQUIRE(isDeviceMemory(to, bytes) && isPinned(from, bytes), CUDA_ERROR_INVALID_VALUE);
  return Status(enqueue(stream, [=] { return memcpy(reinterpret_cast<void*>(to), from, bytes), 0; }));
}

CUresult cuMemcpyDtoHAsync(void* to, CUdeviceptr from, size_t bytes, CUstream stream) {
  ENTER_CONTEXT;
  REQUIRE(isDeviceMemory(from, bytes) && isPinned(to, bytes), CUDA_ERROR_INVALID_VALUE);
  return Status(enqueue(stream, [=] { return memcpy(to, reinterpret_cast<void*>(from), bytes), 0; }));
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
  ENTER_CONTEXT;
  REQUIRE(isDeviceMemory(to, bytes) && isDeviceMemory(from, bytes), CUDA_ERROR_INVALID_VALUE);
  void *target = reinterpret_cast<void*>(to), *source = reinterpret_cast<void*>(from);
  return Status(enqueue(stream, [=] { return memcpy(target, source, bytes), 0; }));
}

CUresult cuMemsetD32Async(CUdeviceptr to, unsigned value, size_t words, CUstream stream) {
  ENTER_CONTEXT;
  REQUIRE(isDeviceMemory(to, 4 * words), CUDA_ERROR_INVALID_VALUE);
  return Status(enqueue(stream, [=] { return std::fill_n(reinterpret_cast<unsigned*>(to), words, value), 0; }));
}

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  ENTER_CONTEXT;
  REQUIRE(strstr(static_cast<const char*>(image), ".target sm_75"), CUDA_ERROR_INVALID_PTX);
  return create(module, "module");
}

CUresult cuModuleUnload(CUmodule module) {
  ENTER_CONTEXT;
  return Status(destroyHandle(module, "module"));
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  ENTER_CONTEXT;
  REQUIRE(isHandle(module, "module"), CUDA_ERROR_INVALID_HANDLE);
  void* library = dlopen((kernelsPath.empty() ? besideThisLibrary("kernels.so") : kernelsPath).c_str(), RTLD_NOW);
  if (!library) return Status(violation(CUDA_ERROR_FILE_NOT_FOUND, dlerror()));
  Kernel* kernel = static_cast<Kernel*>(dlsym(library, "kernelTable"));
  while (kernel->name && strcmp(kernel->name, name)) kernel++;
  REQUIRE(kernel->name, CUDA_ERROR_NOT_FOUND);
  *function = reinterpret_cast<CUfunction>(kernel);
  return CUDA_SUCCESS;
}

// Arguments are copied now, so a graph keeps those of its capture. A kernel may touch the allocations that they point
// into, if those still exist when it runs.
CUresult cuLaunchKernel(CUfunction function, unsigned gridX, unsigned gridY, unsigned gridZ, unsigned blockX,
                        unsigned blockY, unsigned blockZ, unsigned sharedBytes, CUstream stream, void** parameters,
                        void** extra) {
  ENTER_CONTEXT;
  REQUIRE(gridX > 0 && gridX < 1u << 31 && gridY > 0 && gridY < 65536 && gridZ == 1, CUDA_ERROR_INVALID_VALUE);
  REQUIRE(blockX > 0 && blockX <= 1024 && blockX % 32 == 0 && blockY == 1 && blockZ == 1, CUDA_ERROR_INVALID_VALUE);
  REQUIRE(sharedBytes <= 48 << 10 && !extra, CUDA_ERROR_INVALID_VALUE);
  const Kernel* kernel = reinterpret_cast<const Kernel*>(function);
  setting(std::string("launches ") + kernel->name)++;
  std::vector<std::vector<size_t>> values;
  for (int i = 0; i < kernel->parameters; i++) {
    memcpy(values.emplace_back((kernel->sizes[i] + 7) / 8).data(), parameters[i], kernel->sizes[i]);
  }
  int device = contexts.back();
  return Status(enqueue(stream, [=]() mutable {
    std::vector<void*> arguments;
    std::vector<Range> allowed;
    for (std::vector<size_t>& words : values) {
      arguments.push_back(words.data());
      for (size_t word : words) {
        if (Range range = rangeOf(word, false, device); range.end) allowed.push_back(range);
      }
    }
    setting("launches run")++;
    if (setting("skip kernels")) {
      // The host feeds an arg-max back as a token, and would refuse the -1 of new memory.
      if (!strcmp(kernel->name, "arg_max")) memset(reinterpret_cast<void*>(values[0][0]), 0, 4 * gridX);
      return 0;
    }
    return runGrid(*kernel, {gridX, gridY, 1}, blockX, sharedBytes, arguments.data(), allowed);
  }));
}

CUresult cuStreamCreate(CUstream* stream, unsigned flags) {
  ENTER_CONTEXT;
  REQUIRE(flags == CU_STREAM_NON_BLOCKING, CUDA_ERROR_INVALID_VALUE);
  return create(stream, "stream");
}

CUresult cuStreamDestroy(CUstream stream) {
  ENTER_CONTEXT;
  return Status(destroyHandle(stream, "stream"));
}

CUresult cuStreamSynchronize(CUstream stream) {
  ENTER_CONTEXT;
  REQUIRE(isHandle(stream, "stream") && !handles[stream].capturing, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
  setting("unfinished graphs") = 0;
  return drain(handles[stream]);
}

CUresult cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode mode) {
  ENTER_CONTEXT;
  REQUIRE(isHandle(stream, "stream") && !handles[stream].capturing, CUDA_ERROR_ILLEGAL_STATE);
  REQUIRE(mode == CU_STREAM_CAPTURE_MODE_RELAXED, CUDA_ERROR_INVALID_VALUE);
  handles[stream].capturing = true;
  handles[stream].capturer = std::this_thread::get_id();
  return CUDA_SUCCESS;
}

// A capture is over even if ending it fails.
CUresult cuStreamEndCapture(CUstream stream, CUgraph* graph) {
  std::lock_guard<std::recursive_mutex> held(doubleLock);
  if (int failure = needsContext(__func__)) return Status(failure);
  REQUIRE(isHandle(stream, "stream") && handles[stream].capturing, CUDA_ERROR_ILLEGAL_STATE);
  REQUIRE(handles[stream].capturer == std::this_thread::get_id(), CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD);
  handles[stream].capturing = false;
  Work nodes;
  nodes.swap(handles[stream].captured);
  if (std::exchange(handles[stream].voided, false)) return CUDA_ERROR_STREAM_CAPTURE_INVALIDATED;
  if (int failure = planted(__func__)) return Status(failure);
  create(graph, "graph");
  handles[*graph].work = nodes;
  return CUDA_SUCCESS;
}

CUresult cuGraphDestroy(CUgraph graph) {
  ENTER_CONTEXT;
  return Status(destroyHandle(graph, "graph"));
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec* executable, CUgraph graph, unsigned long long flags) {
  ENTER_CONTEXT;
  REQUIRE(isHandle(graph, "graph") && flags == 0, CUDA_ERROR_INVALID_VALUE);
  create(executable, "executable");
  handles[*executable].work = handles[graph].work;
  return CUDA_SUCCESS;
}

CUresult cuGraphLaunch(CUgraphExec executable, CUstream stream) {
  ENTER_CONTEXT;
  REQUIRE(isHandle(executable, "executable"), CUDA_ERROR_INVALID_VALUE);
  setting("unfinished graphs")++;
  for (auto& node : handles[executable].work) {
    if (int failure = enqueue(stream, node)) return Status(failure);
  }
  return CUDA_SUCCESS;
}

CUresult cuGraphExecDestroy(CUgraphExec executable) {
  ENTER_CONTEXT;
  return Status(destroyHandle(executable, "executable"));
}

CUresult cuEventCreate(CUevent* event, unsigned flags) {
  ENTER_CONTEXT;
  REQUIRE(flags == CU_EVENT_DEFAULT, CUDA_ERROR_INVALID_VALUE);
  return create(event, "event");
}

CUresult cuEventDestroy(CUevent event) {
  ENTER_CONTEXT;
  return Status(destroyHandle(event, "event"));
}

// Events stand a quarter of a millisecond apart, whatever ran between them.
CUresult cuEventRecordWithFlags(CUevent event, CUstream stream, unsigned flags) {
  ENTER_CONTEXT;
  REQUIRE(isHandle(event, "event") && isHandle(stream, "stream"), CUDA_ERROR_INVALID_HANDLE);
  REQUIRE(handles[stream].capturing == (flags == CU_EVENT_RECORD_EXTERNAL), CUDA_ERROR_ILLEGAL_STATE);
  return Status(enqueue(stream, [=] { return handles[event].recordedMillis = 0.25 * ++setting("events"), 0; }));
}

CUresult cuEventElapsedTime(float* millis, CUevent start, CUevent end) {
  ENTER_CONTEXT;
  REQUIRE(isHandle(start, "event") && isHandle(end, "event"), CUDA_ERROR_INVALID_HANDLE);
  REQUIRE(handles[start].recordedMillis >= 0 && handles[end].recordedMillis >= 0, CUDA_ERROR_NOT_READY);
  *millis = float(handles[end].recordedMillis - handles[start].recordedMillis);
  return CUDA_SUCCESS;
}
}
