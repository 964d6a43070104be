#include "linalg/kernels.h"
#include "models/flexible.h"
#include "random/special.h"

namespace congenial {
namespace {

constexpr double kMostLogRatio = 2.5;  // of the two spreads; unbounded, one could close in on a tied value
constexpr double kSure = 30;           // log odds

// Two clusters: the residual is N(0, 1) or N(distance, ratio^2). The last linear predictor is the log odds of
// the second, and the two scalars of the shape give the distance and the ratio.
class MixtureModel : public FlexibleModel {
 public:
  explicit MixtureModel(const ModelSpec& spec) : FlexibleModel(spec, 1) {}
  std::unique_ptr<Model> clone() const override { return std::make_unique<MixtureModel>(*this); }

  // One grid over both clusters would misplace the border between them.
  Support support(const Linear& linear, Random* jitter) const override {
    const Array chance = second(linear).chance;
    Linear pure = linear;
    pure.eta.col(gate()) = -kSure;
    const Support first = FlexibleModel::support(pure, jitter);
    pure.eta.col(gate()) = kSure;
    const Support later = FlexibleModel::support(pure, jitter);
    Support both{Table(linear.size(), 2 * first.values.cols()),
                 Table(linear.size(), 2 * first.values.cols())};
    both.values << first.values, later.values;
    both.weights << first.weights.colwise() * (1 - chance), later.weights.colwise() * chance;
    return both;
  }

 private:
  struct Second {
    double distance;
    double log_ratio;
    double ratio;
    Array chance;
  };

  int gate() const { return indices() - 1; }

  Second second(const Linear& linear) const {
    const double log_ratio = kMostLogRatio * std::tanh(linear.scalars[shape_scalar() + 1] / kMostLogRatio);
    return {linear.scalars[shape_scalar()], log_ratio, std::exp(log_ratio),
            (1 + exp_of(-linear.eta.col(gate()).max(-kSure).min(kSure))).inverse()};
  }

  // The chance of a residual below r for side 1, and above it for side -1.
  static double tail(const Second& other, int i, double r, double side) {
    return (1 - other.chance[i]) * normal_cdf(side * r) +
           other.chance[i] * normal_cdf(side * (r - other.distance) / other.ratio);
  }

  Array residual_to_score(const Linear& linear, const Array& r) const override {
    const Second other = second(linear);
    Array u(r.size());
    for (int i = 0; i < r.size(); ++i) {
      const double below = tail(other, i, r[i], 1);
      u[i] = below < 0.5 ? normal_quantile(below) : -normal_quantile(tail(other, i, r[i], -1));
    }
    return u;
  }

  // The quantile lies between those of the two clusters. Newton's method finds it, or else bisection.
  Array residual_from_score(const Linear& linear, const Array& u) const override {
    const Second other = second(linear);
    Array result(u.size());
    for (int i = 0; i < u.size(); ++i) {
      const double side = u[i] < 0 ? 1 : -1;
      const double wanted = std::max(normal_cdf(side * u[i]), 1e-300);
      const double own = other.distance + other.ratio * u[i];
      double low = std::min(u[i], own);
      double high = std::max(u[i], own);
      double r = u[i] + other.chance[i] * (own - u[i]);
      for (int step = 0; step < 60 && high - low > 1e-9; ++step) {
        const double found = tail(other, i, r, side);
        (side * (found - wanted) < 0 ? low : high) = r;
        const double s = (r - other.distance) / other.ratio;
        const double density = (1 - other.chance[i]) * std::exp(-0.5 * r * r - kLogRootTwoPi) +
                               other.chance[i] * std::exp(-0.5 * s * s - kLogRootTwoPi) / other.ratio;
        const double move = side * std::log(wanted / found) * found / density;
        r = r + move >= low && r + move <= high ? r + move : (low + high) / 2;
        if (std::abs(move) < 1e-5) break;
      }
      result[i] = r;
    }
    return result;
  }

  Array residual_log_density(const Linear& linear, const Array& r, Array& by_r, Table* score) const override {
    const Second other = second(linear);
    const Array s = (r - other.distance) / other.ratio;
    const Array first = log_of(1 - other.chance) - 0.5 * r.square();
    const Array later = log_of(other.chance) - 0.5 * s.square() - other.log_ratio;
    const Array highest = first.max(later);
    Array density = highest + log_of(1 + exp_of(-(first - later).abs()));
    if (score == nullptr) return density;
    const Array share = exp_of(later - density);  // of the second cluster, given r
    by_r = -(1 - share) * r - share * s / other.ratio;
    score->col(gate()) = share - other.chance;
    score->col(indices() + shape_scalar()) = share * s / other.ratio;
    score->col(indices() + shape_scalar() + 1) =
        share * (s.square() - 1) * (1 - std::pow(other.log_ratio / kMostLogRatio, 2));
    return density;
  }

  // The residuals of least squares are cut where the two parts differ most.
  Vector start(const Sample& sample) const override {
    Vector at = FlexibleModel::start(sample);
    const Ints rows = thin(sample.rows, 2000);
    const int n = length(rows);
    const Array y = gather(sample.frame.values(spec_.variable), rows);
    Array r = spec_.form.transform.apply(y);
    for (int i = 0; i < n; ++i)
      r[i] -= take_columns(&sample.frame.features(rows[i], 0)).dot(at.head(predictors()));
    std::sort(r.data(), r.data() + n);
    const double mean = r.mean();
    int cut = n / 2;
    double best = 0;
    double sum = 0;
    for (int below = 1; below < n; ++below) {
      sum += r[below - 1] - mean;
      const double between = sum * sum / below / (n - below);
      if (between > best && std::min(below, n - below) > n / 50)
        std::tie(best, cut) = std::pair(between, below);
    }
    const double lower = r.head(cut).mean();
    const double upper = r.tail(n - cut).mean();
    const double total = (r - mean).square().mean();
    const double sigma = std::sqrt(std::max({total - best, 1e-3 * total, 1e-12}));
    at[0] += lower;
    at[start_of(spec_.form.spread ? 1 : indices())] = std::log(sigma);
    at[start_of(gate())] = std::log(static_cast<double>(n - cut) / cut);
    at[start_of(indices()) + shape_scalar()] = (upper - lower) / sigma;
    return at;
  }
};

}  // namespace

std::unique_ptr<Model> make_mixture(ModelSpec spec) {  // NOLINT: the table's signature
  return std::make_unique<MixtureModel>(spec);
}

}  // namespace congenial
