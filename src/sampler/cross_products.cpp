#include "sampler/cross_products.h"

#include "data/large_pages.h"
#include "linalg/dense.h"
#include "linalg/kernels.h"
#include "parallel/tasks.h"

namespace congenial {

CrossProducts::CrossProducts(const Layout& layout, const Matrix& features, const Ints& tracked)
    : layout_(layout), features_(features), slots_(layout.gaps.size(), kNone), loose_(tracked.size() + 1) {
  for (int k = 0; k < length(tracked); ++k) slots_[tracked[k]] = k + 1;
}

Eigen::Map<Matrix> CrossProducts::half(int slot) {
  return {halves_.row(slot).data(), features_.cols(), features_.cols()};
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
    if (runs.end() - run > 8) __builtin_prefetch(layout_.missing_in(run[8]).begin());
    const Rows part = rows.slice(cell, starts[*run + 1] - rows[cell]);
    const auto for_slots = [&](const auto& visit) {
      visit(kAllRows);
      for (const int k : layout_.missing_in(*run)) {
        if (slots_[k] != kNone) visit(slots_[k]);
      }
    };
    if (part.size() >= kLongRun) {
      const auto add_to = long_run(part, cell);
      for_slots([&](int slot) { add_to(half(slot)); });
    } else {
      for (int i = cell; i < cell + part.size(); ++i) for_slots([&](int slot) { loose_[slot].push_back(i); });
    }
    cell += part.size();
  }
  Ints gathered;
  for (int slot = 0; slot < length(loose_); ++slot) {
    Ints& cells = loose_[slot];
    if (cells.empty()) continue;
    gathered.resize(cells.size());
    for (int i = 0; i < length(cells); ++i) gathered[i] = rows[cells[i]];
    loose_rows(gathered, cells, half(slot));
    cells.clear();
  }
}

void CrossProducts::sum() {
  const auto width = features_.cols();
  if (complete_.size() == 0) {
    complete_ = cross_product(features_, layout_.complete());
    halves_.resize(length(loose_), width * width);
    ask_for_large_pages(halves_);
  }
  halves_.setZero();
  half(kAllRows) = complete_;
  const auto add_rows = [&](Rows rows, double* to) {
    for_batches(rows, [&](Rows batch, int) { add_cross_products(features_, batch, nullptr, to); });
  };
  Matrix part;
  by_runs(
      kNone, layout_.incomplete(),
      [&](Rows rows, int) {
        add_rows(rows, part.setZero(width, width).data());
        return [&](Eigen::Map<Matrix> to) { to += part; };
      },
      [&](Rows rows, Rows, Eigen::Map<Matrix> to) { add_rows(rows, to.data()); });
  for (int slot = 0; slot < length(loose_); ++slot) {
    half(slot).triangularView<Eigen::StrictlyLower>().setZero();
    half(slot).diagonal() /= 2;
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
        return [&](Eigen::Map<Matrix> to) {
          for (int k = 0; k < count; ++k) to.row(columns[k]) += part.row(k);
        };
      },
      [&](Rows loose, Rows cells, Eigen::Map<Matrix> to) {
        for (int k = 0; k < count; ++k) {
          for (int i = 0; i < cells.size(); ++i) weights[i] = change(cells[i], k);
          add_weighted_rows(features_, loose, weights.data(), &to(columns[k], 0));
        }
      });
}

const Matrix& CrossProducts::observed(int variable) {
  if (!current_) sum();
  if (variable == kNone) {
    whole_ = half(kAllRows);
  } else {
    whole_ = half(kAllRows) - half(slots_[variable]);
  }
  for (int i = 0; i < whole_.rows(); i += 2) {
    for (int j = 0; j <= i; j += 2) {
      const Eigen::Matrix<double, 2, 2, Eigen::RowMajor> mirrored = whole_.block<2, 2>(j, i);
      whole_.block<2, 2>(i, j) += mirrored.transpose();
      if (j < i) whole_.block<2, 2>(j, i) = whole_.block<2, 2>(i, j).transpose();
    }
  }
  return whole_;
}

}  // namespace congenial
