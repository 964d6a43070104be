#include "sampler/calibration.h"

#include "parallel/tasks.h"
#include "random/special.h"

namespace congenial {
namespace {

// Bins and groups are equally wide in normal scores, so the tails, which decide a curve, have their own.
constexpr int kBins = 22;
constexpr double kBinWidth = 1.0 / 3;
constexpr int kGroups = 7;
constexpr double kGroupWidth = 0.7;
constexpr double kPriorRows = 2;  // a weight's prior is gamma, with this shape and mean one

// The model's chance of a score below the bin.
double chance_below(int bin) {
  return bin == 0 ? 0 : bin == kBins ? 1 : normal_cdf((bin - kBins / 2.0) * kBinWidth);
}

Array bin_chances() {
  return Array::NullaryExpr(kBins, [](Eigen::Index bin) {
    return chance_below(static_cast<int>(bin) + 1) - chance_below(static_cast<int>(bin));
  });
}

}  // namespace

Calibration::Calibration(const Model& model, const Sample& sample, Random& random)
    : counts_(Table::Zero(kBins, kGroups)) {
  Array means = model.predict(sample.frame, thin(sample.rows, 2000)).eta.col(0);
  std::sort(means.data(), means.data() + means.size());
  for (int group = 1; group < kGroups; ++group)
    borders_.push_back(
        means[static_cast<int>(length(means) * normal_cdf((group - kGroups / 2.0) * kGroupWidth))]);
  const double* values = sample.frame.values(model.spec().variable);
  for_batches(sample.rows, [&](Rows batch, int) {
    const Linear linear = model.predict(sample.frame, batch);
    const Ints places = cells(linear, model.latent(linear, gather(values, batch), random));
    for (int i = 0; i < batch.size(); ++i)
      counts_(places[i]) += sample.weights == nullptr ? 1 : sample.weights[batch[i]];
  });
  expected_ = bin_chances().replicate(1, kGroups).rowwise() * counts_.colwise().sum();
  set_weights([](double shape) { return shape; });
}

void Calibration::draw_weights(Random& random) {
  set_weights([&](double shape) { return random.gamma(shape); });
}

// A weight is that of its bin, which all groups share, times its own.
template <class Gamma>
void Calibration::set_weights(const Gamma& gamma) {
  const auto posterior = [&](const Table& seen, const Table& wanted) {
    return Table((seen + kPriorRows).unaryExpr(gamma) / (wanted + kPriorRows));
  };
  const Array shared = posterior(counts_.rowwise().sum(), expected_.rowwise().sum());
  Table weights = posterior(counts_, expected_.colwise() * shared).colwise() * shared;
  weights.rowwise() /= (weights.colwise() * bin_chances()).colwise().sum().eval();
  log_weights_ = weights.log();
}

Ints Calibration::cells(const Linear& linear, const Array& scores) const {
  Ints result(scores.size());
  for (int i = 0; i < length(result); ++i) {
    result[i] = static_cast<int>(std::min(kBins - 1.0, std::max(0.0, scores[i] / kBinWidth + kBins / 2.0)));
    for (const double border : borders_) result[i] += kBins * static_cast<int>(linear.eta(i, 0) > border);
  }
  return result;
}

Array Calibration::log_weight(const Linear& linear, const Array& scores) const {
  return borders_.empty() ? Array::Zero(scores.size()) : gather(log_weights_.data(), cells(linear, scores));
}

Array Calibration::log_weight(const Model& model, const Linear& linear, const Array& values,
                              Random& random) const {
  return log_weight(linear, borders_.empty() ? values : model.latent(linear, values, random));
}

// The outermost bins keep their tails, which a difference from one would lose.
Array Calibration::mend(const Linear& linear, Array scores) const {
  if (borders_.empty()) return scores;
  const Table weights = log_weights_.exp();
  const Table chances = weights.colwise() * bin_chances();
  const Ints places = cells(linear, scores);
  for (int i = 0; i < length(places); ++i) {
    const int bin = places[i] % kBins;
    const double below = chances.col(places[i] / kBins).head(bin).sum();
    scores[i] =
        bin == kBins - 1
            ? -normal_quantile(weights(places[i]) * normal_cdf(-scores[i]))
            : normal_quantile(below + weights(places[i]) * (normal_cdf(scores[i]) - chance_below(bin)));
  }
  return scores;
}

}  // namespace congenial
