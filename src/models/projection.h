#ifndef CONGENIAL_MODELS_PROJECTION_H_
#define CONGENIAL_MODELS_PROJECTION_H_

// What the searches for a form and for squares share.

#include "data/frame.h"
#include "linalg/cholesky.h"

namespace congenial {

constexpr int kMostSearchRows = 20000;

// The gain in log-likelihood that more parameters must bring: that of the Bayesian information criterion,
// and a thousandth for each row, so that a departure too slight to matter is passed over at any size.
inline double price(int parameters, int n) {
  return parameters == 0 ? 0 : 0.5 * parameters * std::log(n) + 1 + 0.001 * n;
}

// Least squares of any response on the predictors.
class Projection {
 public:
  Projection(const Frame& frame, Rows rows, const Ints& columns);

  int rank() const { return factor_.rank(); }
  double explained(const Array& y) const { return effects(y).squaredNorm(); }
  Array fitted(const Array& y) const;

 private:
  Vector effects(const Array& y) const;

  const Matrix& features_;
  Rows rows_;
  const Ints& columns_;
  Cholesky factor_;
};

}  // namespace congenial

#endif
