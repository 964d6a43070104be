#include "sampler/cross_products.h"

#include "linalg/dense.h"
#include "linalg/kernels.h"
#include "parallel/tasks.h"

namespace congenial {

CrossProducts::CrossProducts(const Layout& layout, const Matrix& features, Ints tracked)
    : layout_(layout),
      features_(features),
      tracked_(std::move(tracked)),
      halves_(layout.gaps.size() + 1),
      loose_(halves_.size()) {
  tracked_.push_back(length(layout.gaps));
}

// A long run of one pattern is summed once, by long_run(rows, first cell), which returns a function that adds
// the sum to a matrix. The rows of short runs are gathered for each matrix, for loose_rows(rows, cells,
// matrix).
template <class Long, class Short>
void CrossProducts::by_runs(int variable, Rows rows, const Long& long_run, const Short& loose_rows) {
  constexpr int kLongRun = 4;
  if (rows.size() == 0) return;
  const Ints& starts = layout_.run_start;
  const Ints every = variable == kNone ? sequence(layout_.runs()) : Ints();
  const Ints& runs = variable == kNone ? every : layout_.runs_with[variable];
  auto run = std::partition_point(runs.begin(), runs.end(), [&](int r) { return starts[r + 1] <= rows[0]; });
  for (int cell = 0; cell < rows.size(); ++run) {
    const Rows part = rows.slice(cell, starts[*run + 1] - rows[cell]);
    const Rows missing = layout_.missing_in(*run);
    if (part.size() >= kLongRun) {
      const auto add_to = long_run(part, cell);
      add_to(halves_.back());
      for (const int k : missing) {
        if (halves_[k].size() > 0) add_to(halves_[k]);
      }
    } else {
      for (int i = cell; i < cell + part.size(); ++i) {
        loose_.back().push_back(i);
        for (const int k : missing) loose_[k].push_back(i);
      }
    }
    cell += part.size();
  }
  Ints gathered;
  for (int k = 0; k < length(loose_); ++k) {
    Ints& cells = loose_[k];
    if (!cells.empty() && halves_[k].size() > 0) {
      gathered.resize(cells.size());
      for (int i = 0; i < length(cells); ++i) gathered[i] = rows[cells[i]];
      loose_rows(gathered, cells, halves_[k]);
    }
    cells.clear();
  }
}

void CrossProducts::sum() {
  const auto width = features_.cols();
  if (complete_.size() == 0) complete_ = cross_product(features_, layout_.complete());
  for (const int k : tracked_) halves_[k].setZero(width, width);
  halves_.back() = complete_;
  const auto add_rows = [&](Rows rows, Matrix& to) {
    for_batches(rows, [&](Rows batch, int) { add_cross_products(features_, batch, nullptr, to); });
  };
  Matrix part;
  by_runs(
      kNone, layout_.incomplete(),
      [&](Rows rows, int) {
        add_rows(rows, part.setZero(width, width));
        return [&](Matrix& half) { half += part; };
      },
      [&](Rows rows, Rows, Matrix& half) { add_rows(rows, half); });
  for (const int k : tracked_) {
    halves_[k].triangularView<Eigen::StrictlyLower>().setZero();
    halves_[k].diagonal() /= 2;
  }
  current_ = true;
}

void CrossProducts::update(int variable, Rows rows, const Ints& columns, const Table& change) {
  const int count = length(columns);
  Matrix part(count, features_.cols());
  Array weights(rows.size());
  by_runs(
      variable, rows,
      [&](Rows run, int cell) {
        part.setZero();
        for (int k = 0; k < count; ++k) add_weighted_rows(features_, run, &change(cell, k), &part(k, 0));
        return [&](Matrix& half) {
          for (int k = 0; k < count; ++k) half.row(columns[k]) += part.row(k);
        };
      },
      [&](Rows loose, Rows cells, Matrix& half) {
        for (int k = 0; k < count; ++k) {
          for (int i = 0; i < cells.size(); ++i) weights[i] = change(cells[i], k);
          add_weighted_rows(features_, loose, weights.data(), &half(columns[k], 0));
        }
      });
}

const Matrix& CrossProducts::observed(int variable) {
  if (!current_) sum();
  if (variable == kNone) {
    whole_ = halves_.back() + halves_.back().transpose();
  } else {
    half_ = halves_.back() - halves_[variable];
    whole_ = half_ + half_.transpose();
  }
  return whole_;
}

}  // namespace congenial
