#include "models/row_model.h"

#include "linalg/kernels.h"
#include "parallel/tasks.h"

namespace congenial {
namespace {

using Pairs = std::vector<std::pair<int, int>>;

Pairs slot_pairs(int slots, bool blocked) {
  Pairs pairs;
  for (int a = 0; a < slots; ++a) {
    for (int b = blocked ? a : 0; b <= a; ++b) pairs.emplace_back(a, b);
  }
  return pairs;
}

}  // namespace

Table RowModel::curvature(const Linear& linear, const Array& y, const Table& score) const {
  constexpr double kStep = 1e-5;
  Table result(linear.size(), slots() * (slots() + 1) / 2);
  Table above(linear.size(), slots());
  Table below = score;
  const auto score_at = [&](int slot, double step, Table& out) {
    Linear moved = linear;
    if (slot < indices()) {
      moved.eta.col(slot) += step;
    } else {
      moved.scalars[slot - indices()] += step;
    }
    log_density(moved, y, &out);
  };
  for (int a = 0; a < slots(); ++a) {
    score_at(a, kStep, above);
    if (spec_.exact) score_at(a, -kStep, below);
    result.middleCols(a * (a + 1) / 2, a + 1) =
        (below - above).leftCols(a + 1) / (spec_.exact ? 2 * kStep : kStep);
  }
  return result;
}

double RowModel::log_likelihood(const Sample& sample, Vector* gradient, Information* information) const {
  const Matrix& features = sample.frame.features;
  const auto width = features.cols();
  const int own_width = padded(predictors());
  const Pairs pairs = information == nullptr ? Pairs() : slot_pairs(slots(), blocked());
  std::vector<Matrix> second;
  for (const auto& [a, b] : pairs)
    second.emplace_back(Matrix::Zero(a < indices() ? own_width : 1, b < indices() ? own_width : 1));
  Matrix first = Matrix::Zero(slots(), width);
  double value = 0;

  Table score;
  for_batches(sample.rows, [&](Rows batch, int) {
    const Linear linear = predict(sample.frame, batch);
    const Array y = gather(sample.frame.values(spec_.variable), batch);
    const Array weights = sample.weights == nullptr ? Array() : gather(sample.weights, batch);
    score.resize(batch.size(), slots());
    const Array density = log_density(linear, y, gradient == nullptr ? nullptr : &score);
    value += weights.size() == 0 ? density.sum() : (weights * density).sum();
    if (gradient == nullptr) return;
    Table bend = pairs.empty() ? Table(batch.size(), 0) : curvature(linear, y, score);
    if (weights.size() > 0) {
      score.colwise() *= weights;
      bend.colwise() *= weights;
    }
    for (int k = 0; k < indices(); ++k) add_weighted_rows(features, batch, score.col(k).data(), &first(k, 0));
    for (int k = indices(); k < slots(); ++k) first(k, 0) += score.col(k).sum();
    if (pairs.empty()) return;
    // The model may use only a few of the features.
    Matrix own = Matrix::Zero(batch.size(), own_width);
    const Ints all = sequence(batch.size());
    for (const int i : all) {
      for (int j = 0; j < predictors(); ++j) own(i, j) = features(batch[i], spec_.columns[j]);
    }
    for (int pair = 0; pair < length(pairs); ++pair) {
      if (pairs[pair].first < indices()) {
        add_cross_products(own, all, bend.col(pair).data(), second[pair].data());
      } else if (pairs[pair].second < indices()) {
        add_weighted_rows(own, all, bend.col(pair).data(), second[pair].data());
      } else {
        second[pair](0, 0) += bend.col(pair).sum();
      }
    }
  });

  if (gradient != nullptr) {
    gradient->resize(parameters().size());
    for (int k = 0; k < indices(); ++k)
      gradient->segment(start_of(k), predictors()) = take_columns(&first(k, 0));
    gradient->tail(scalars()) = first.col(0).tail(scalars());
  }
  if (information != nullptr) *information = assemble(std::move(second));
  return value;
}

Information RowModel::assemble(std::vector<Matrix> sums) const {
  const Pairs pairs = slot_pairs(slots(), blocked());
  for (int pair = 0; pair < length(pairs); ++pair) {
    if (pairs[pair].first < indices()) mirror(sums[pair]);
    const auto size = [&](int slot) { return slot < indices() ? predictors() : 1; };
    sums[pair] = Matrix(sums[pair].topLeftCorner(size(pairs[pair].first), size(pairs[pair].second)));
  }
  if (blocked()) return sums;
  const auto place = [&](int slot) { return slot + std::min(slot, indices()) * (predictors() - 1); };
  Matrix whole(parameters().size(), parameters().size());
  for (int pair = 0; pair < length(pairs); ++pair) {
    const Matrix& block = sums[pair];
    whole.block(place(pairs[pair].second), place(pairs[pair].first), block.cols(), block.rows()) =
        block.transpose();
  }
  mirror(whole);
  return {whole};
}

Matrix RowModel::scores(const Sample& sample) const {
  Table score(sample.rows.size(), slots());
  log_density(predict(sample.frame, sample.rows), gather(sample.frame.values(spec_.variable), sample.rows),
              &score);
  Matrix result(sample.rows.size(), parameters().size());
  for (int i = 0; i < sample.rows.size(); ++i) {
    const double* row = &sample.frame.features(sample.rows[i], 0);
    double* out = result.row(i).data();
    for (int k = 0; k < indices(); ++k) {
      for (const int column : spec_.columns) *out++ = score(i, k) * row[column];
    }
    for (int k = indices(); k < slots(); ++k) *out++ = score(i, k);
  }
  return result;
}

}  // namespace congenial
