// What the parts of the test double share. The double stands in for libcuda, cuBLAS and NVML, and is stricter than they
// are. It can show that results, bounds, ordering and clean-up are right, and nothing at all about speed.
#pragma once

#include <cstddef>
#include <functional>
#include <mutex>
#include <string>
#include <vector>

struct Dim {
  unsigned x, y, z;
};

// One kernel of a compiled library, taking its arguments as cuLaunchKernel does.
struct Kernel {
  const char* name;
  int parameters;
  const int* sizes;
  void (*call)(void** arguments);
};

struct Range {
  size_t begin, end;
};

// Runs a grid, and returns a CUresult. The kernel may touch the given ranges and nothing else.
int runGrid(const Kernel& kernel, Dim grid, unsigned threads, unsigned sharedBytes, void** arguments,
            const std::vector<Range>& allowed);

extern std::recursive_mutex doubleLock;

// A value that tests set and read by name.
long& setting(const std::string& name);

// Records a breach of the API's rules, which fails the test even if the caller swallows the status.
int violation(int status, const std::string& what);

// Counts the call, and returns a failure that a test planted for it, or 0.
int planted(const char* function);

// The status of a call that needs a context: 0 if this thread has one and it is healthy.
int needsContext(const char* function);

// Opaque handles. Each is of one kind and one device, and all are counted as leaks until destroyed.
void* createHandle(const char* kind);
bool isHandle(const void* handle, const char* kind);
int destroyHandle(const void* handle, const char* kind);

bool isDeviceMemory(size_t address, size_t bytes);

// Queues work, or adds it to the stream's capture. Nothing runs until somebody waits for it.
int enqueue(const void* stream, std::function<int()> work);

#define ENTER                                             \
  std::lock_guard<std::recursive_mutex> held(doubleLock); \
  if (int failure = planted(__func__)) return static_cast<Status>(failure)

#define ENTER_CONTEXT \
  ENTER;              \
  if (int failure = needsContext(__func__)) return static_cast<Status>(failure)

#define REQUIRE(condition, status) \
  if (!(condition)) return static_cast<Status>(violation(status, std::string(__func__) + ": " #condition))
