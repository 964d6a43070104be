#include "linalg/cholesky.h"

#include "linalg/kernels.h"
#include "parallel/tasks.h"

namespace congenial {

// Rows of L' are found four at a time. Each starts as minus its row of A, and gains what the earlier rows
// explain.
Cholesky::Cholesky(const Matrix& matrix, const Ints& columns, double tolerance)
    : upper_(padded(length(columns)), padded(length(columns))), aliased_(columns.size(), false) {
  const int p = size();
  const int width = padded(p);
  const Ints all = sequence(p);
  double floor = 0;  // a column of rounding errors is no column
  for (const int column : columns) floor = std::max(floor, 0.1 * matrix(column, column));
  for (int top = 0; top < p; top += 4) {
    for (int j = top; j < top + 4; ++j) {
      double* row = upper_.row(j).data();
      std::fill(row + (j < p ? p : top), row + width, 0);
      const double* from = j < p ? matrix.row(columns[j]).data() : nullptr;
      for (int k = top; from != nullptr && k < p; ++k) row[k] = -from[columns[k]];
    }
    if (top % 64 == 60) checkpoint();
    if (top > 0) add_cross_strip(upper_, Rows(all).slice(0, top), top, upper_);
    for (int j = top; j < std::min(top + 4, p); ++j) {
      auto row = upper_.row(j).tail(width - top);
      double weights[4];
      for (int k = top; k < j; ++k) weights[k - top] = upper_(k, j);
      if (j > top) add_weighted_rows(upper_, Rows(all).slice(top, j - top), weights, &upper_(j, 0), top);
      const double pivot = -upper_(j, j);
      const double share = pivot / std::max(matrix(columns[j], columns[j]), floor);
      if (!(pivot > 0 && share > tolerance)) {
        aliased_[j] = true;
        row.setZero();
        upper_(j, j) = 1;
        continue;
      }
      ++rank_;
      smallest_share_ = std::min(smallest_share_, share);
      row *= -1 / std::sqrt(pivot);
    }
  }
}

Vector Cholesky::forward(Vector right) const {
  for (int j = 0, rest = size() - 1; j < size(); ++j, --rest) {
    right[j] = aliased_[j] ? 0 : right[j] / upper_(j, j);
    right.tail(rest) -= right[j] * upper_.row(j).segment(j + 1, rest).transpose();
  }
  return right;
}

Vector Cholesky::backward(Vector right) const {
  for (int j = size() - 1, rest = 0; j >= 0; --j, ++rest) {
    right[j] = (right[j] - upper_.row(j).segment(j + 1, rest).dot(right.tail(rest))) / upper_(j, j);
  }
  return right;
}

Matrix Cholesky::inverse() const {
  Matrix result(size(), size());
  Vector column(size());
  for (int j = 0; j < size(); ++j) {
    if (j % 256 == 255) checkpoint();
    column = Vector::Unit(size(), j);
    column = backward(forward(std::move(column)));
    result.row(j) = column;
  }
  return result;
}

Matrix Cholesky::root() const {
  Matrix result = upper_.topLeftCorner(size(), size()).triangularView<Eigen::Upper>().transpose();
  for (int j = 0; j < size(); ++j) {
    if (aliased_[j]) result(j, j) = 0;
  }
  return result;
}

}  // namespace congenial
