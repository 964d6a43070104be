#include "linalg/dense.h"

#include <Eigen/Eigenvalues>

#include "linalg/kernels.h"
#include "parallel/tasks.h"

namespace congenial {

namespace {

// The matrix itself, if the kernels can take it, or else a wider copy in `spare`.
const Matrix& with_padding(const Matrix& matrix, Matrix& spare) {
  if (matrix.cols() % 4 == 0) return matrix;
  spare.setZero(matrix.rows(), padded(static_cast<int>(matrix.cols())));
  spare.leftCols(matrix.cols()) = matrix;
  return spare;
}

}  // namespace

Matrix product(const Matrix& left, const Matrix& right) {
  if (left.size() * right.cols() <= 512) return left.leftCols(right.rows()).lazyProduct(right);
  Matrix spare;
  const Matrix& wide = with_padding(right, spare);
  Matrix result(left.rows(), right.cols());
  Ints rows(right.rows());
  Array weights(right.rows());
  Vector sum(wide.cols());
  for (int i = 0; i < left.rows(); ++i) {
    int count = 0;
    for (int k = 0; k < right.rows(); ++k) {
      rows[count] = k;
      weights[count] = left(i, k);
      count += static_cast<int>(left(i, k) != 0);
    }
    add_weighted_rows(wide, {rows.data(), count}, weights.data(), sum.setZero().data());
    result.row(i) = sum.head(right.cols());
    if (i % 8 == 7) checkpoint();
  }
  return result;
}

Vector product(const Matrix& left, const Vector& right) { return left * right; }

Matrix sandwich(const Matrix& bread, const Matrix& meat) {
  return product(bread, Matrix(product(bread, meat).transpose()));
}

Matrix cross_product(const Matrix& matrix) {
  Matrix spare;
  return cross_product(with_padding(matrix, spare), sequence(static_cast<int>(matrix.rows())))
      .topLeftCorner(matrix.cols(), matrix.cols());
}

Matrix block_diagonal(const std::vector<Matrix>& blocks) {
  Eigen::Index size = 0;
  for (const Matrix& block : blocks) size += block.rows();
  Matrix result = Matrix::Zero(size, size);
  Eigen::Index start = 0;
  for (const Matrix& block : blocks) {
    result.block(start, start, block.rows(), block.cols()) = block;
    start += block.rows();
  }
  return result;
}

Matrix cross_product(const Matrix& matrix, Rows rows, const double* weights) {
  Matrix sum = Matrix::Zero(matrix.cols(), matrix.cols());
  for_batches(rows, [&](Rows batch, int) {
    add_cross_products(matrix, batch, weights == nullptr ? nullptr : gather(weights, batch).data(),
                       sum.data());
  });
  mirror(sum);
  return sum;
}

Matrix submatrix(const Matrix& matrix, const Ints& indices) {
  const int size = length(indices);
  Matrix part(size, size);
  for (int i = 0; i < size; ++i) {
    for (int j = 0; j < size; ++j) part(i, j) = matrix(indices[i], indices[j]);
  }
  return part;
}

void tridiagonal_eigen(const Vector& off_diagonal, Array& values, Array& first_entries) {
  Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver;
  solver.computeFromTridiagonal(Vector::Zero(off_diagonal.size() + 1), off_diagonal);
  values = solver.eigenvalues();
  first_entries = solver.eigenvectors().row(0).transpose();
}

}  // namespace congenial
