// Included by kernels.cpp once for each instruction set, with kLanes, kWideLanes and KERNEL defined. Wide
// packs serve where lanes do not mix, so their number changes no result.

using Pack = double __attribute__((vector_size(8 * kLanes)));
using Wide = double __attribute__((vector_size(8 * kWideLanes)));
using Bits = std::uint64_t __attribute__((vector_size(8 * kWideLanes)));

template <class P>
constexpr int kLanesOf = sizeof(P) / sizeof(double);

template <class P = Pack>
KERNEL inline P load(const double* from) {
  P pack;
  std::memcpy(&pack, from, sizeof pack);
  return pack;
}

template <class P>
KERNEL inline void store(P pack, double* to) {
  std::memcpy(to, &pack, sizeof pack);
}

KERNEL inline double total(Pack pack) {
  double sum = pack[0] + pack[kLanes / 2];
  if (kLanes == 4) sum += pack[1] + pack[kLanes - 1];
  return sum;
}

KERNEL inline void dots(const Block& block, const double* vector, int width, double* out) {
  const int last = block.count - 1;
  for (int i = 0; i <= last; i += 4) {
    const double* row[4];
    Pack sum[4] = {};
#pragma GCC unroll 4
    for (int r = 0; r < 4; ++r) row[r] = block.row(std::min(i + r, last));
    // Scattered rows of a long matrix come from memory: ask for them some turns ahead.
    for (int r = 0; block.scattered && r < 4; ++r) {
      const double* ahead = block.row(std::min(i + r + 32, last));
      for (int j = 0; j < width; j += 8) __builtin_prefetch(ahead + j);
    }
    for (int j = 0; j < width; j += kLanes) {
      const Pack weight = load(vector + j);
#pragma GCC unroll 4
      for (int r = 0; r < 4; ++r) sum[r] += load(row[r] + j) * weight;
    }
#pragma GCC unroll 4
    for (int r = 0; r < 4; ++r) out[std::min(i + r, last)] = total(sum[r]);
  }
}

// Takes strips of kPacks packs for as long as they fit, and returns the column after them.
template <class P, int kPacks>
KERNEL inline int weighted_strips(const Block& block, int column, const double* weights, double* out) {
  constexpr int kStep = kLanesOf<P>;
  for (; column + kPacks * kStep <= block.width; column += kPacks * kStep) {
    P sum[kPacks] = {};
    for (int j = 0; j < kPacks * kStep; j += 8) __builtin_prefetch(out + column + j);
    for (int i = 0; i < block.count; ++i) {
      const double* row = block.row(i) + column;
#pragma GCC unroll 13
      for (std::ptrdiff_t k = 0; k < kPacks; ++k) sum[k] += weights[i] * load<P>(row + k * kStep);
    }
#pragma GCC unroll 13
    for (std::ptrdiff_t k = 0; k < kPacks; ++k)
      store(load<P>(out + column + k * kStep) + sum[k], out + column + k * kStep);
  }
  return column;
}

KERNEL inline void weighted(const Block& block, const double* weights, int j, double* out) {
  j = weighted_strips<Wide, 13>(block, j, weights, out);
  j = weighted_strips<Wide, 8>(block, j, weights, out);
  j = weighted_strips<Wide, 5>(block, j, weights, out);
  j = weighted_strips<Pack, 6>(block, j, weights, out);
  j = weighted_strips<Pack, 4>(block, j, weights, out);
  j = weighted_strips<Pack, 3>(block, j, weights, out);
  j = weighted_strips<Pack, 2>(block, j, weights, out);
  weighted_strips<Pack, 1>(block, j, weights, out);
}

// Four rows of the product, from `top`, in tiles of kPacks packs. They are taken leftward from the column
// `end` for as long as they stay right of `top`. Returns the column at which they start.
// AVX2 has just enough registers for a tile, and none for a test of the weights.
template <bool kWeighted, class P, int kPacks>
KERNEL inline int cross_tiles(const Block& block, int top, int end, const double* weights, double* out) {
  constexpr int kStep = kLanesOf<P>;
  for (; end - kPacks * kStep >= top; end -= kPacks * kStep) {
    const int column = end - kPacks * kStep;
    P sum[4][kPacks] = {};
    for (int i = 0; i < block.count; ++i) {
      const double* row = block.row(i);
      P right[kPacks];
#pragma GCC unroll 4
      for (std::ptrdiff_t k = 0; k < kPacks; ++k) right[k] = load<P>(row + column + k * kStep);
      if constexpr (kWeighted) {
#pragma GCC unroll 4
        for (std::ptrdiff_t k = 0; k < kPacks; ++k) right[k] *= weights[i];
      }
#pragma GCC unroll 4
      for (int r = 0; r < 4; ++r) {
#pragma GCC unroll 4
        for (std::ptrdiff_t k = 0; k < kPacks; ++k) sum[r][k] += row[top + r] * right[k];
      }
    }
#pragma GCC unroll 4
    for (int r = 0; r < 4; ++r) {
      double* to = out + static_cast<std::ptrdiff_t>(top + r) * block.width + column;
#pragma GCC unroll 4
      for (std::ptrdiff_t k = 0; k < kPacks; ++k) store(load<P>(to + k * kStep) + sum[r][k], to + k * kStep);
    }
  }
  return end;
}

template <bool kWeighted>
KERNEL inline void cross(const Block& block, const double* weights, int top, int bottom, double* out) {
  for (; top < bottom; top += 4) {
    int end = cross_tiles<kWeighted, Wide, 3>(block, top, block.width, weights, out);
    end = cross_tiles<kWeighted, Wide, 2>(block, top, end, weights, out);
    end = cross_tiles<kWeighted, Pack, 3>(block, top, end, weights, out);
    end = cross_tiles<kWeighted, Pack, 2>(block, top, end, weights, out);
    cross_tiles<kWeighted, Pack, 1>(block, top, end, weights, out);
  }
}

// exp(x) = 2^k exp(r), |r| <= log(2) / 2, and Taylor's series for exp(r).
KERNEL inline Wide exp_pack(Wide x) {
  const Wide limit = Wide{} + 700.0;
  x = x > limit ? limit : x;
  x = x < -limit ? -limit : x;
  const Wide shifted = x * 1.4426950408889634 + 0x1.8p52;  // rounds; k lands in the low bits
  const Wide k = shifted - 0x1.8p52;
  const Wide r = x - k * kLog2High - k * kLog2Low;
  const Wide square = r * r;
  Wide even = Wide{} + 1.0 / 479001600;
  Wide odd = Wide{} + 1.0 / 6227020800;
#pragma GCC unroll 6
  for (std::ptrdiff_t i = 5; i >= 0; --i) {
    even = even * square + kInverseFactorials[2 * i];
    odd = odd * square + kInverseFactorials[2 * i + 1];
  }
  return (even + odd * r) * reinterpret_cast<Wide>((reinterpret_cast<Bits>(shifted) + 1023) << 52);
}

// log(x) = k log(2) + 2 atanh(s), s = (m - 1) / (m + 1), with m = x / 2^k between sqrt(1/2) and sqrt(2).
KERNEL inline Wide log_pack(Wide x) {
  const Bits bits = reinterpret_cast<Bits>(x);
  const Bits biased = (bits + 0x00095f619980c433) >> 52;
  const Wide m = reinterpret_cast<Wide>(bits - ((biased - 1023) << 52));
  const Wide k = reinterpret_cast<Wide>(biased | 0x4330000000000000) - (0x1p52 + 1023);
  const Wide s = (m - 1.0) / (m + 1.0);
  const Wide square = s * s;
  Wide series = Wide{} + 2.0 / 19;
#pragma GCC unroll 9
  for (int i = 17; i >= 1; i -= 2) series = series * square + 2.0 / i;
  const Wide result = k * kLog2High + (k * kLog2Low + s * series) + x * 0.0;
  return x > Wide{} ? result : Wide{} + kNaN;
}

template <bool kExp>
KERNEL inline void elementwise(double* x, int count) {
  int i = 0;
  for (; i + kWideLanes <= count; i += kWideLanes)
    store(kExp ? exp_pack(load<Wide>(x + i)) : log_pack(load<Wide>(x + i)), x + i);
  if (i == count) return;
  double tail[kWideLanes] = {};
  std::copy(x + i, x + count, tail);
  elementwise<kExp>(tail, kWideLanes);
  std::copy(tail, tail + count - i, x + i);
}

inline constexpr Kernels kKernels = {
    kName, dots, weighted, {cross<false>, cross<true>}, elementwise<true>, elementwise<false>};
