#ifndef CONGENIAL_DATA_LAYOUT_H_
#define CONGENIAL_DATA_LAYOUT_H_

#include "data/problem.h"

namespace congenial {

// The rows, repacked: the complete ones first, then the others grouped by their pattern of gaps. Below,
// "row" is a place in this order.
struct Layout {
  explicit Layout(const Problem& problem);

  Rows complete() const { return Rows(all).slice(0, complete_count); }
  Rows incomplete() const { return Rows(all).slice(complete_count, length(all)); }
  Ints observed(int variable) const;

  Ints all;
  Ints source;  // each row's place in the data
  int complete_count = 0;
  std::vector<Ints> gaps;   // for each variable, its missing rows, ascending
  std::vector<Ints> slots;  // and the rank of each among those gaps in the data's own order

  // A run is a stretch of rows with one pattern.
  int runs() const { return length(run_start) - 1; }
  Rows missing_in(int run) const {  // variables
    return {run_gaps.data() + run_gaps_start[run], run_gaps_start[run + 1] - run_gaps_start[run]};
  }
  Ints run_start;  // with one more entry, the end
  Ints run_gaps;
  Ints run_gaps_start = {0};
  std::vector<Ints> runs_with;  // for each variable, the runs in which it is missing
};

// For each variable, its gaps' values in the data's order, for one completed data set after another.
// Null for a complete variable.
using Fills = std::vector<double*>;

}  // namespace congenial

#endif
