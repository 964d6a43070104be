#include "models/projection.h"

#include "linalg/dense.h"
#include "linalg/kernels.h"

namespace congenial {

Projection::Projection(const Frame& frame, Rows rows, const Ints& columns)
    : features_(frame.features),
      rows_(rows),
      columns_(columns),
      factor_(cross_product(features_, rows), columns) {}

Array Projection::fitted(const Array& y) const {
  const Vector coefficients = factor_.backward(effects(y));
  Vector spread_out = Vector::Zero(features_.cols());
  for (int j = 0; j < length(columns_); ++j) spread_out[columns_[j]] = coefficients[j];
  Array result(rows_.size());
  row_dots(features_, rows_, spread_out.data(), length(spread_out), result.data());
  return result;
}

Vector Projection::effects(const Array& y) const {
  Vector sums = Vector::Zero(features_.cols());
  add_weighted_rows(features_, rows_, y.data(), sums.data());
  return factor_.forward(gather(sums.data(), columns_));
}

}  // namespace congenial
