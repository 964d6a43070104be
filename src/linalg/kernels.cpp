#include "linalg/kernels.h"

#include <cstdint>
#include <cstdlib>
#include <cstring>

namespace congenial {
namespace {

struct Block {
  const double* data;
  int width;
  const int* rows;
  int count;
  bool scattered;
  const double* row(int i) const { return data + static_cast<std::ptrdiff_t>(rows[i]) * width; }
};

struct Kernels {
  const char* name;
  void (*dots)(const Block&, const double*, int, double*);
  void (*weighted)(const Block&, const double*, int, double*);
  void (*cross[2])(const Block&, const double*, int, int, double*);  // without weights, and with
  void (*exp)(double*, int);
  void (*log)(double*, int);
};

constexpr double kLog2High = 0x1.62e42feep-1;  // times a small whole number, still exact
constexpr double kLog2Low = 0x1.a39ef35793c76p-33;
constexpr double kInverseFactorials[] = {1.0,         1.0,          1.0 / 2,       1.0 / 6,
                                         1.0 / 24,    1.0 / 120,    1.0 / 720,     1.0 / 5040,
                                         1.0 / 40320, 1.0 / 362880, 1.0 / 3628800, 1.0 / 39916800};

namespace portable {
constexpr char kName[] = "portable";
constexpr int kLanes = 2;
constexpr int kWideLanes = 2;
#define KERNEL
#include "linalg/kernels_body.h"
#undef KERNEL
}  // namespace portable

// Windows does not align the stack for AVX.
#if defined(__x86_64__) && !defined(_WIN32)
namespace avx2 {
constexpr char kName[] = "avx2";
constexpr int kLanes = 4;
constexpr int kWideLanes = 4;
#define KERNEL __attribute__((target("avx2,fma")))
#include "linalg/kernels_body.h"
#undef KERNEL
}  // namespace avx2

namespace avx512 {
constexpr char kName[] = "avx512";
constexpr int kLanes = 4;
constexpr int kWideLanes = 8;
#define KERNEL __attribute__((target("avx2,fma,avx512f")))
#include "linalg/kernels_body.h"
#undef KERNEL
}  // namespace avx512

const Kernels& choose_kernels() {
  const char* asked = std::getenv("CONGENIAL_PORTABLE");
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return portable::kKernels;
  if (asked != nullptr) return std::strcmp(asked, "avx2") == 0 ? avx2::kKernels : portable::kKernels;
  return __builtin_cpu_supports("avx512f") ? avx512::kKernels : avx2::kKernels;
}
#else
const Kernels& choose_kernels() { return portable::kKernels; }
#endif

const Kernels& kernels() {
  static const Kernels& chosen = choose_kernels();
  return chosen;
}

Block block(const Matrix& matrix, Rows rows) {
  constexpr int kCachedCells = 500000;
  return {matrix.data(), static_cast<int>(matrix.cols()), rows.begin(), rows.size(),
          matrix.size() > kCachedCells};
}

}  // namespace

void row_dots(const Matrix& matrix, Rows rows, const double* vector, int width, double* out) {
  kernels().dots(block(matrix, rows), vector, width, out);
}

void add_weighted_rows(const Matrix& matrix, Rows rows, const double* weights, double* sum, int first) {
  kernels().weighted(block(matrix, rows), weights, first, sum);
}

void add_cross_products(const Matrix& matrix, Rows rows, const double* weights, double* sum) {
  constexpr int kCached = 128;
  for (int start = 0; start < rows.size(); start += kCached) {
    const double* part = weights == nullptr ? nullptr : weights + start;
    const Block some = block(matrix, rows.slice(start, kCached));
    kernels().cross[static_cast<int>(part != nullptr)](some, part, 0, some.width, sum);
  }
}

void add_cross_strip(const Matrix& matrix, Rows rows, int top, Matrix& sum) {
  kernels().cross[0](block(matrix, rows), nullptr, top, top + 4, sum.data());
}

void mirror(Matrix& matrix) {
  for (int i = 0; i < matrix.rows(); ++i) {
    for (int j = 0; j < i; ++j) matrix(i, j) = matrix(j, i);
  }
}

Array exp_of(Array x) {
  kernels().exp(x.data(), length(x));
  return x;
}

Array log_of(Array x) {
  kernels().log(x.data(), length(x));
  return x;
}

const char* kernel_name() { return kernels().name; }

}  // namespace congenial
