# Builds the test double into OUT: make KIT=<the folder that tools/cuda-kit.sh prints> OUT=<folder>
# With SOURCE and KERNELS, it builds only other kernels, as the tests of planted bugs do.
SOURCE ?= ../../main/cuda
KERNELS ?= $(OUT)/kernels.so

# Fortified longjmp refuses to change stacks, and so does a shadow stack.
CXXFLAGS = -std=c++17 -fPIC -Wall -Wextra -Werror -U_FORTIFY_SOURCE -fcf-protection=none
HEADERS = $(foreach part,cuda12 nvml12,-isystem $(wildcard $(KIT)/$(part)/targets/*/include))
CHECKS = -fsanitize=kernel-address,alignment --param asan-instrumentation-with-call-threshold=0 \
	--param asan-globals=0 --param asan-stack=0
PARTS = $(patsubst %,$(OUT)/%.o,control cublas driver grid nvml)

all: $(KERNELS)

$(OUT)/%.o: %.cpp emulator.h
	@mkdir -p $(OUT)
	$(CXX) $(CXXFLAGS) -O2 $(HEADERS) -c $< -o $@

# One file under three names, so that the three libraries share their state.
$(OUT)/libcuda.so.1: $(PARTS)
	$(CXX) -shared -Wl,-Bsymbolic,-soname,libcudadouble.so $^ -o $@ -lblas -ldl
	for name in libcudadouble.so libcublas.so.12 libnvidia-ml.so.1; do ln -sf libcuda.so.1 $(OUT)/$$name; done

$(KERNELS): kernels.cpp emulator.h $(wildcard $(SOURCE)/*) $(OUT)/libcuda.so.1
	$(CXX) $(CXXFLAGS) -O1 -fno-strict-aliasing -Wno-unknown-pragmas $(CHECKS) -I$(SOURCE) -c $< -o $@.o
	$(CXX) -shared -Wl,-Bsymbolic $@.o -o $@ $(OUT)/libcuda.so.1
