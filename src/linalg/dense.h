#ifndef CONGENIAL_LINALG_DENSE_H_
#define CONGENIAL_LINALG_DENSE_H_

// Products and decompositions of whole matrices. Eigen's are slow to compile, so they are instantiated only
// here.

#include "data/types.h"

namespace congenial {

Matrix product(const Matrix& left, const Matrix& right);  // passes over the zeros of `left`, and any padding
Vector product(const Matrix& left, const Vector& right);
Matrix sandwich(const Matrix& bread, const Matrix& meat);  // bread meat bread', for a symmetric meat
Matrix cross_product(const Matrix& matrix);                // matrix' matrix

// The sum of weight * row' row over `rows`. Weights are indexed as the matrix's rows are; null is ones.
Matrix cross_product(const Matrix& matrix, Rows rows, const double* weights = nullptr);

Matrix block_diagonal(const std::vector<Matrix>& blocks);
Matrix submatrix(const Matrix& matrix, const Ints& indices);

// Eigenvalues, ascending, of a symmetric tridiagonal matrix with a zero diagonal, and the first entry of
// each eigenvector.
void tridiagonal_eigen(const Vector& off_diagonal, Array& values, Array& first_entries);

}  // namespace congenial

#endif
