// Runs a kernel with a fiber for each CUDA thread, and checks each access to the byte.
//
// A warp runs alone until its block's next barrier, and a lane alone until its warp's next exchange. The order turns
// round from block to block and from launch to launch, so a missing barrier reads stale or poisoned memory.
// Blocks run in reverse in every other launch.
#include <cuda.h>
#include <setjmp.h>
#include <ucontext.h>

#include <cstring>

#include "emulator.h"

extern "C" {
Dim threadIdx, blockIdx, blockDim, gridDim;
void* sharedMemory;
}

namespace {

constexpr unsigned WARP = 32;
constexpr unsigned MOST_THREADS = 1024;
constexpr size_t STACK_BYTES = 32 << 10;

enum State { READY, AT_EXCHANGE, AT_BARRIER, DONE };

struct Fiber {
  jmp_buf resume;
  bool started;
  State state;
  unsigned offered, received;
  int laneMask;
};

Fiber fibers[MOST_THREADS];
alignas(64) char stacks[MOST_THREADS][STACK_BYTES];
alignas(16) char sharedBlock[48 << 10];
jmp_buf scheduler;

const Kernel* kernel;
void** arguments;
std::vector<Range> ranges;
int fault;
bool backwards;

void yield(State state) {
  Fiber& self = fibers[threadIdx.x];
  self.state = state;
  if (!_setjmp(self.resume)) _longjmp(scheduler, 1);
}

void report(int status, const std::string& what) {
  fault = violation(status, std::string(kernel->name) + ", block " + std::to_string(blockIdx.x) + ", thread " +
                                std::to_string(threadIdx.x) + ": " + what);
}

[[noreturn]] void crash(int status, const char* what) {
  report(status, what);
  _longjmp(scheduler, 1);
}

void fiberMain() {
  for (;;) {
    kernel->call(arguments);
    yield(DONE);
  }
}

// A fiber starts through ucontext, and after that switches with _longjmp, which makes no system call.
__attribute__((noinline)) void resume(unsigned thread) {
  threadIdx.x = thread;
  if (_setjmp(scheduler)) return;
  Fiber& fiber = fibers[threadIdx.x];
  if (fiber.started) _longjmp(fiber.resume, 1);
  fiber.started = true;
  ucontext_t context;
  getcontext(&context);
  context.uc_stack = {stacks[threadIdx.x], 0, STACK_BYTES};
  makecontext(&context, fiberMain, 0);
  setcontext(&context);
}

void runWarp(unsigned first) {
  Fiber* lanes = fibers + first;
  for (;;) {
    unsigned exchanging = 0;
    for (unsigned i = 0; i < WARP && !fault; i++) {
      unsigned lane = backwards ? WARP - 1 - i : i;
      if (lanes[lane].state == READY) resume(first + lane);
      exchanging += lanes[lane].state == AT_EXCHANGE;
    }
    if (fault || exchanging == 0) return;
    if (exchanging < WARP) return report(CUDA_ERROR_ILLEGAL_INSTRUCTION, "only some lanes reached a shuffle");
    for (unsigned lane = 0; lane < WARP; lane++) {
      lanes[lane].received = lanes[lane ^ lanes[lane].laneMask].offered;
      lanes[lane].state = READY;
    }
  }
}

void runBlock(unsigned threads) {
  for (unsigned thread = 0; thread < threads; thread++) fibers[thread].state = READY;
  for (;;) {
    for (unsigned i = 0; i < threads && !fault; i += WARP) runWarp(backwards ? threads - WARP - i : i);
    unsigned waiting = 0;
    for (unsigned thread = 0; thread < threads; thread++) waiting += fibers[thread].state == AT_BARRIER;
    if (fault || waiting == 0) return;
    if (waiting < threads) return report(CUDA_ERROR_ILLEGAL_INSTRUCTION, "only some threads reached a barrier");
    for (unsigned thread = 0; thread < threads; thread++) fibers[thread].state = READY;
  }
}

inline void check(size_t address, size_t bytes) {
  if (address - size_t(stacks[threadIdx.x]) < STACK_BYTES) return;
  for (const Range& range : ranges) {
    if (address >= range.begin && address + bytes <= range.end) return;
  }
  crash(CUDA_ERROR_ILLEGAL_ADDRESS, "an access out of bounds");
}

}  // namespace

int runGrid(const Kernel& launched, Dim grid, unsigned threads, unsigned sharedBytes, void** values,
            const std::vector<Range>& allowed) {
  static unsigned launches;
  kernel = &launched;
  arguments = values;
  ranges = allowed;
  ranges.push_back({size_t(sharedBlock), size_t(sharedBlock) + sharedBytes});
  sharedMemory = sharedBlock;
  blockDim = {threads, 1, 1};
  fault = 0;
  launches++;
  gridDim = grid;
  size_t blocks = size_t(grid.x) * grid.y;
  for (size_t i = 0; i < blocks && !fault; i++) {
    size_t block = launches % 2 ? blocks - 1 - i : i;
    blockIdx = {unsigned(block % grid.x), unsigned(block / grid.x), 0};
    backwards = (launches / 2 + block) % 2;
    memset(sharedBlock, 0xff, sharedBytes);
    runBlock(threads);
  }
  // A fiber may be stuck inside a kernel whose library is about to go.
  for (unsigned thread = 0; fault && thread < threads; thread++) fibers[thread].started = false;
  return fault;
}

extern "C" {

unsigned exchangeInWarp(unsigned value, int laneMask) {
  if (unsigned(laneMask) >= WARP) crash(CUDA_ERROR_ILLEGAL_INSTRUCTION, "a shuffle outside a whole warp");
  Fiber& self = fibers[threadIdx.x];
  self.offered = value;
  self.laneMask = laneMask;
  yield(AT_EXCHANGE);
  return self.received;
}

void __syncthreads() { yield(AT_BARRIER); }

#define CHECKS(bytes)                                                          \
  void __asan_load##bytes##_noabort(size_t address) { check(address, bytes); } \
  void __asan_store##bytes##_noabort(size_t address) { check(address, bytes); }
CHECKS(1) CHECKS(2) CHECKS(4) CHECKS(8) CHECKS(16)

void __asan_loadN_noabort(size_t address, size_t bytes) { check(address, bytes); }
void __asan_storeN_noabort(size_t address, size_t bytes) { check(address, bytes); }
void __asan_handle_no_return() {}
void __asan_before_dynamic_init(const char*) {}
void __asan_after_dynamic_init() {}
void __ubsan_handle_type_mismatch_v1(void*, size_t) { crash(CUDA_ERROR_MISALIGNED_ADDRESS, "a misaligned access"); }
}
