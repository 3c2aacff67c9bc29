// The operands of w8a8. IntegerKernels.java defines the arithmetic, and these layouts.
#pragma once
#include "kernels.h"

enum { QUADS = BLOCK / 4, STRIP = 16, WEIGHT_OFFSET = 64 };

typedef struct {
  int32_t quads[QUADS];
  float scale;
  int32_t lane_corrections;
  int32_t correction;
} InputBlock;

typedef struct {
  uint16_t scales[STRIP];
  int32_t quads[QUADS][STRIP];
} WeightBlock;
