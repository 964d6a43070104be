#ifndef CONGENIAL_SAMPLER_CROSS_PRODUCTS_H_
#define CONGENIAL_SAMPLER_CROSS_PRODUCTS_H_

#include "data/layout.h"

namespace congenial {

// Normal models are never refitted from the rows. The cross products of all rows, and of some variables'
// missing rows, are kept, and a changed cell updates one row of each matrix that it belongs to.
class CrossProducts {
 public:
  CrossProducts(const Layout& layout, const Matrix& features, const Ints& tracked);

  // After changes that update() was not told of. The sums are taken again when they are next asked for.
  void forget() { current_ = false; }
  bool current() const { return current_; }

  // With m the midpoint of a row's old and new features and d their difference, its cross products change by
  // d m' + m d'. The features must hold the midpoints. `rows` are consecutive gaps of `variable`.
  void update(int variable, Rows rows, const Ints& columns, const Table& change);

  // Of the rows in which `variable` is observed, or of all rows for kNone. Good until the next call.
  const Matrix& observed(int variable);

 private:
  static constexpr int kAllRows = 0;

  Eigen::Map<Matrix> half(int slot);
  void sum();
  template <class Long, class Short>
  void by_runs(int variable, Rows rows, const Long& long_run, const Short& loose_rows);

  const Layout& layout_;
  const Matrix& features_;
  Ints slots_;  // of each variable that is tracked
  bool current_ = false;
  Matrix complete_;
  // A matrix in each row: that of all rows, and then the tracked ones. Each is one half: the cross products
  // are it plus its transpose, so that only rows need updating.
  Matrix halves_;
  std::vector<Ints> loose_;  // for each matrix, cells of short runs
  Matrix whole_;
};

}  // namespace congenial

#endif
