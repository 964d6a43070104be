#ifndef CONGENIAL_LINALG_KERNELS_H_
#define CONGENIAL_LINALG_KERNELS_H_

// The loops over rows in which nearly all time is spent. Each exists for AVX-512, for AVX2 and in portable
// form, chosen at run time. A row's result never depends on which other rows come with it.

#include "data/types.h"

namespace congenial {

// Matrices given to the kernels have a multiple of four columns. Long rows fill whole cache lines.
constexpr int padded(int width) { return width > 32 ? (width + 7) / 8 * 8 : (width + 3) / 4 * 4; }

// out[i] = the first `width` entries of row rows[i], dotted with `vector`.
void row_dots(const Matrix& matrix, Rows rows, const double* vector, int width, double* out);

// sum += weights[i] * row rows[i], over i, from column `first`, a multiple of four.
void add_weighted_rows(const Matrix& matrix, Rows rows, const double* weights, double* sum, int first = 0);

// sum += weights[i] * row' row, over i, in the upper triangle of a square as wide as the matrix. Null weights
// are ones.
void add_cross_products(const Matrix& matrix, Rows rows, const double* weights, double* sum);

// The same, unweighted, for the four rows of `sum` from `top`, a multiple of four.
void add_cross_strip(const Matrix& matrix, Rows rows, int top, Matrix& sum);

// Copies the upper triangle to the lower.
void mirror(Matrix& matrix);

Array exp_of(Array x);  // saturates beyond +-700
Array log_of(Array x);  // NaN unless positive and finite

const char* kernel_name();

}  // namespace congenial

#endif
