#ifndef CONGENIAL_LINALG_CHOLESKY_H_
#define CONGENIAL_LINALG_CHOLESKY_H_

#include "data/types.h"

namespace congenial {

// A = L L', in the given order of columns, as lm() needs and Eigen's pivoting does not give. A column that
// the earlier ones explain is aliased: solve() gives it zero, and its pivot becomes one, which is a prior
// worth one observation in that direction alone.
class Cholesky {
 public:
  static constexpr double kTolerance = 1e-13;  // on the unexplained share of a column's sum of squares

  Cholesky() = default;
  // A is these rows and columns of a symmetric matrix, or all of them.
  Cholesky(const Matrix& matrix, const Ints& columns, double tolerance = kTolerance);
  explicit Cholesky(const Matrix& matrix, double tolerance = kTolerance)
      : Cholesky(matrix, sequence(static_cast<int>(matrix.rows())), tolerance) {}

  int size() const { return length(aliased_); }
  int rank() const { return rank_; }
  const Flags& aliased() const { return aliased_; }
  double smallest_share() const { return smallest_share_; }

  Vector forward(Vector right) const;   // L^-1 right
  Vector backward(Vector right) const;  // L'^-1 right: from N(0, I) to N(0, A^-1)
  Vector solve(const Vector& right) const { return backward(forward(right)); }
  Matrix inverse() const;
  Matrix root() const;  // L, with zero for the pivots of aliased columns

 private:
  Matrix upper_;  // L', padded; what lies below the diagonal means nothing
  Flags aliased_;
  int rank_ = 0;
  double smallest_share_ = 1;
};

}  // namespace congenial

#endif
