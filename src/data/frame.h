#ifndef CONGENIAL_DATA_FRAME_H_
#define CONGENIAL_DATA_FRAME_H_

#include "data/layout.h"

namespace congenial {

// Working rows: the values of variables, and the features computed from them. A feature that needs a gap
// is zero, its centre, until the gap is filled.
class Frame {
 public:
  // Row i is row source[i] of `data`, none twice. Only the variables flagged in `kept` are copied; all, if it
  // is empty.
  Frame(const FeatureSet& set, const Columns& data, Rows source, const Flags& kept = {});
  Frame(const Frame& other, Rows source);  // those of its rows
  Frame(const Frame&) = delete;
  Frame(Frame&&) = default;
  Frame& operator=(Frame&&) = default;

  int rows() const { return static_cast<int>(features.rows()); }
  const FeatureSet& set() const { return *set_; }
  const Columns& columns() const { return columns_; }
  const double* values(int variable) const { return variable == kNone ? nullptr : columns_[variable]; }
  double* writable(int variable) { return const_cast<double*>(columns_[variable]); }

  // The route's features in `rows`, were `variable` to take the candidate values.
  Table evaluate(const FeatureRoute& route, Rows rows, int variable = kNone,
                 const double* candidates = nullptr);
  Array evaluate_node(int node, Rows rows);

  // Computes the route's features again. Returns the rows in which one is not finite.
  Ints refresh(const FeatureRoute& route, Rows rows);

  // Puts one completed data set into the gaps, or takes it out. load() returns the rows refresh() does.
  Ints load(const Layout& layout, const Fills& fills, int number);
  void save(const Layout& layout, const Fills& fills, int number) const;

  Matrix features;

 private:
  void write(const FeatureRoute& route, Table values, Rows rows);
  void copy_values(const Columns& data, Rows source, const Flags& kept);

  const FeatureSet* set_;
  Matrix values_;    // a row for each variable that is kept
  Columns columns_;  // point into it
  Evaluator evaluator_;
  std::vector<FeatureRoute> routes_;  // from each variable, once load() has needed them
};

// The variables whose values a frame needs if gaps are to be filled and the analysis fitted.
Flags working_variables(const Problem& problem, const FeatureSet& set);

}  // namespace congenial

#endif
