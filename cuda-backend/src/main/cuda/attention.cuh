// Attention with a running softmax, so that no matrix of scores is ever stored.
//
// A warp takes 32 keys at a time. For the scores each lane has a key, and for the mixing each lane has columns; the
// weights cross between the two through shared memory. Keys and values are [sequence, key, head, column], whether they
// are a node's inputs or a cache.
#pragma once

#include "common.cuh"

constexpr int WARPS = 4;
constexpr int WARP_QUERIES = 4;
constexpr int TILE_QUERIES = WARPS * WARP_QUERIES;
constexpr int MOST_TILE_WIDTH = 128;
constexpr int MOST_WIDTH = 256;

// One query's softmax so far. `total` is this lane's part of the denominator.
template <int WIDTH>
struct Softmax {
  float top = minusInfinity();
  float total = 0.0f;
  float mixed[WIDTH / WARP] = {};

  // Takes a score from each lane, and returns this lane's weight.
  __device__ __forceinline__ float admit(float score) {
    float newTop = fmaxf(top, warpMax(score));
    float decay = expf(top - newTop);
    float weight = expf(score - newTop);
    top = newTop;
    total = total * decay + weight;
#pragma unroll
    for (int part = 0; part < WIDTH / WARP; part++) mixed[part] *= decay;
    return weight;
  }
};

// Where a query head's keys, or values, begin.
HELPER Index keysOf(Index sequence, int head, int keys, int heads, int sharedHeads, int width) {
  return (sequence * keys * sharedHeads + head / (heads / sharedHeads)) * width;
}

// Stores each row's key and value in the cache, at its last key. A thread takes four columns.
KERNEL remember(float* keyCache, float* valueCache, const float* key, const float* value, const int* lastKey, int rows,
                int queries, int keys, int columns) {
  int quads = (columns + 3) / 4;
  Index row = threadOfGrid() / quads;
  int column = 4 * int(threadOfGrid() % quads);
  if (row >= rows) return;
  Index slot = (row / queries * keys + lastKey[row]) * columns;
  store4(keyCache + slot, column, columns, load4(key + row * columns, column, columns));
  store4(valueCache + slot, column, columns, load4(value + row * columns, column, columns));
}

// For many queries: a block takes TILE_QUERIES of one head, which share each tile of keys that it loads.
// Shared floats: WARPS * WARP * WARP_QUERIES + TILE_QUERIES * width + WARP * (2 * width + 1).
KERNEL attend_tiles(float* __restrict__ out, const float* __restrict__ query, const float* __restrict__ key,
                    const float* __restrict__ value, const int* __restrict__ lastKey, int queries, int keys, int heads,
                    int sharedHeads, int width, float scale) {
  int tiles = (queries + TILE_QUERIES - 1) / TILE_QUERIES;
  int firstQuery = blockIdx.x % tiles * TILE_QUERIES;
  int head = blockIdx.x / tiles % heads;
  Index sequence = blockIdx.x / tiles / heads;
  Index firstRow = sequence * queries + firstQuery;
  int tileRows = min(TILE_QUERIES, queries - firstQuery);
  int warp = threadIdx.x / WARP, lane = threadIdx.x % WARP;

  // An odd pitch puts the lanes' keys in different banks. Queries lie [column, query], so four are one load.
  int keyPitch = width | 1;
  float4* weights = reinterpret_cast<float4*>(shared) + warp * WARP;
  float* tileQueries = shared + WARPS * WARP * WARP_QUERIES;
  float* tileKeys = tileQueries + TILE_QUERIES * width;
  float* tileValues = tileKeys + WARP * keyPitch;

  for (int i = threadIdx.x; i < TILE_QUERIES * width; i += WARPS * WARP) {
    int row = i / width, column = i % width;
    tileQueries[column * TILE_QUERIES + row] =
        row < tileRows ? query[((firstRow + row) * heads + head) * width + column] : 0.0f;
  }
  int tileLast = 0;
  for (int row = 0; row < tileRows; row++) tileLast = max(tileLast, lastKey[firstRow + row]);
  int last[WARP_QUERIES];
#pragma unroll
  for (int q = 0; q < WARP_QUERIES; q++) last[q] = lastKey[firstRow + min(warp * WARP_QUERIES + q, tileRows - 1)];

  Index base = keysOf(sequence, head, keys, heads, sharedHeads, width);
  Softmax<MOST_TILE_WIDTH> softmax[WARP_QUERIES];
  for (int firstKey = 0; firstKey <= tileLast; firstKey += WARP) {
    int count = min(WARP, tileLast + 1 - firstKey);
    for (int k = warp; k < count; k += WARPS) {
      Index at = base + Index(firstKey + k) * sharedHeads * width;
      for (int column = lane; column < width; column += WARP) {
        tileKeys[k * keyPitch + column] = key[at + column];
        tileValues[k * width + column] = value[at + column];
      }
    }
    __syncthreads();  // The tile is whole.

    float scores[WARP_QUERIES] = {};
    for (int column = 0; lane < count && column < width; column++) {
      float4 four = reinterpret_cast<const float4*>(tileQueries + column * TILE_QUERIES)[warp];
      float own = tileKeys[lane * keyPitch + column];
      scores[0] += four.x * own, scores[1] += four.y * own, scores[2] += four.z * own, scores[3] += four.w * own;
    }
#pragma unroll
    for (int q = 0; q < WARP_QUERIES; q++) {
      scores[q] = softmax[q].admit(firstKey + lane <= last[q] ? scores[q] * scale : minusInfinity());
    }
    weights[lane] = float4{scores[0], scores[1], scores[2], scores[3]};
    __syncwarp();

    for (int k = 0; k < count; k++) {
      float4 four = weights[k];
#pragma unroll
      for (int part = 0; part < MOST_TILE_WIDTH / WARP; part++) {
        if (part * WARP + lane < width) {
          float own = tileValues[k * width + part * WARP + lane];
          softmax[0].mixed[part] += four.x * own, softmax[1].mixed[part] += four.y * own;
          softmax[2].mixed[part] += four.z * own, softmax[3].mixed[part] += four.w * own;
        }
      }
    }
    __syncthreads();  // The tile may be overwritten.
  }

#pragma unroll
  for (int q = 0; q < WARP_QUERIES; q++) {
    int row = warp * WARP_QUERIES + q;
    float total = warpSum(softmax[q].total);
#pragma unroll
    for (int part = 0; part < MOST_TILE_WIDTH / WARP; part++) {
      if (row < tileRows && part * WARP + lane < width) {
        out[((firstRow + row) * heads + head) * width + part * WARP + lane] = softmax[q].mixed[part] / total;
      }
    }
  }
}

// For one query, as in decoding: a block takes one head, its warps share out the keys, and their softmaxes are merged.
// Shared floats: WARPS * (WARP + 2 + width).
KERNEL attend_row(float* __restrict__ out, const float* __restrict__ query, const float* __restrict__ key,
                  const float* __restrict__ value, const int* __restrict__ lastKey, int queries, int keys, int heads,
                  int sharedHeads, int width, float scale) {
  Index row = blockIdx.x / heads;
  int warp = threadIdx.x / WARP, lane = threadIdx.x % WARP;
  float* weights = shared + warp * WARP;
  float* tops = shared + WARPS * WARP;
  float* totals = tops + WARPS;
  float* mixed = totals + WARPS;

  const float* own = query + Index(blockIdx.x) * width;
  Index base = keysOf(row / queries, blockIdx.x % heads, keys, heads, sharedHeads, width);
  Index stride = Index(sharedHeads) * width;
  int seen = lastKey[row] + 1;
  Softmax<MOST_WIDTH> softmax;
  for (int firstKey = warp * WARP; firstKey < seen; firstKey += WARPS * WARP) {
    int count = min(WARP, seen - firstKey);
    float score = 0.0f;
#pragma unroll 4
    for (int column = 0; lane < count && column < width; column += 4) {
      score += dot(load4(own, column, width), load4(key + base + (firstKey + lane) * stride, column, width));
    }
    weights[lane] = softmax.admit(lane < count ? score * scale : minusInfinity());
    __syncwarp();
#pragma unroll 4
    for (int k = 0; k < count; k++) {
      const float* values = value + base + (firstKey + k) * stride;
#pragma unroll
      for (int part = 0; part < MOST_WIDTH / WARP; part++) {
        if (part * WARP + lane < width) softmax.mixed[part] += weights[k] * values[part * WARP + lane];
      }
    }
    __syncwarp();
  }

  float total = warpSum(softmax.total);
  if (lane == 0) tops[warp] = softmax.top, totals[warp] = total;
#pragma unroll
  for (int part = 0; part < MOST_WIDTH / WARP; part++) {
    if (part * WARP + lane < width) mixed[warp * width + part * WARP + lane] = softmax.mixed[part];
  }
  __syncthreads();

  float top = minusInfinity();
  for (int w = 0; w < WARPS; w++) top = fmaxf(top, tops[w]);
  for (int column = threadIdx.x; column < width; column += WARPS * WARP) {
    float numerator = 0.0f, denominator = 0.0f;
    for (int w = 0; w < WARPS; w++) {
      float share = expf(tops[w] - top);
      numerator += share * mixed[w * width + column];
      denominator += share * totals[w];
    }
    out[Index(blockIdx.x) * width + column] = numerator / denominator;
  }
}
