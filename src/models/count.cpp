#include "linalg/kernels.h"
#include "models/model.h"
#include "random/special.h"

namespace congenial {
namespace {

constexpr int kTabled = 256;         // counts below this come from tables
constexpr int kMostListed = 512;     // values; a longer range goes on a grid
constexpr int kMostEnumerated = 64;  // values; a longer range is tilted through normal scores

double log_factorial(double y) {
  static const Array table = Array::LinSpaced(kTabled, 1, kTabled).unaryExpr(&log_gamma);
  return y < kTabled ? table[static_cast<int>(y)] : log_gamma(y + 1);
}

// A log-linear mean mu. With one scalar, log alpha, it is negative binomial with variance mu + alpha mu^2;
// with none, Poisson.
class CountModel : public Model {
 public:
  CountModel(ModelSpec spec, int scalars) : Model(std::move(spec), 1, scalars) {
    spec_.form.lower = std::max(0.0, spec_.form.lower);
  }
  std::unique_ptr<Model> clone() const override { return std::make_unique<CountModel>(*this); }
  bool concave() const override { return true; }
  Tilting tilting() const override {
    return spec_.form.upper - spec_.form.lower < kMostEnumerated ? Tilting::kEnumerate : Tilting::kLatent;
  }

  Array log_density(const Linear& linear, const Array& counts, Table* score) const override {
    const Array y = counts.max(0);
    const Array mu = exp_of(linear.eta.col(0));
    const Array common = y * linear.eta.col(0) - y.unaryExpr(&log_factorial);
    if (scalars() == 0) {
      if (score != nullptr) score->col(0) = y - mu;
      return common - mu;
    }
    // rising[y] = sum of log(1 + k alpha) over k < y; by_alpha is its derivative in log alpha.
    const double alpha = dispersion(linear);
    const double size = 1 / alpha;
    const int tabled = static_cast<int>(std::min<double>(kTabled, y.maxCoeff() + 1));
    Table table = Table::Zero(tabled, 2);
    for (int k = 0; k + 1 < tabled; ++k) {
      table(k + 1, 0) = table(k, 0) + std::log1p(k * alpha);
      table(k + 1, 1) = table(k, 1) + k / (size + k);
    }
    const Array rising = y.unaryExpr([&](double v) {
      return v < tabled ? table(static_cast<int>(v), 0)
                        : log_gamma(v + size) - log_gamma(size) - v * std::log(size);
    });
    const Array excess = 1 + alpha * mu;
    const Array log_excess = log_of(excess) + (alpha * mu - (excess - 1)) / excess;  // log1p
    if (score != nullptr) {
      const Array by_alpha = y.unaryExpr([&](double v) {
        return v < tabled ? table(static_cast<int>(v), 1) : v - size * (digamma(v + size) - digamma(size));
      });
      score->col(0) = (y - mu) / excess;
      score->col(1) = by_alpha + size * log_excess - (y + size) * mu / (size + mu);
    }
    return common + rising - (y + size) * log_excess;
  }

  Support support(const Linear& linear, Random* jitter) const override {
    const int n = linear.size();
    if (spec_.form.upper - spec_.form.lower >= kMostListed) {
      const Array offset = jitter == nullptr ? Array::Constant(n, 0.5) : jitter->uniforms(n);
      Support grid = truncated_grid(score_below(linear, spec_.form.lower - 1),
                                    score_below(linear, spec_.form.upper), offset);
      for (int k = 0; k < grid.values.cols(); ++k)
        grid.values.col(k) = spec_.form.within_limits(value_at(linear, grid.values.col(k)));
      if (jitter != nullptr) return grid;
      // A grid misses the mean of a step function. Where that is known, the values are scaled to it.
      const Array mu = exp_of(linear.eta.col(0));
      const Array found = (grid.values * grid.weights).rowwise().sum();
      grid.values.colwise() *= Array((uncut(linear, mu) && found > 0).select(mu / found, 1));
      return grid;
    }
    const int count = static_cast<int>(spec_.form.upper - spec_.form.lower) + 1;
    Support all{Table(n, count), Table(n, count)};
    for (int k = 0; k < count; ++k) {
      all.values.col(k) = spec_.form.lower + k;
      all.weights.col(k) = log_density(linear, all.values.col(k), nullptr);
    }
    const Array highest = all.weights.rowwise().maxCoeff();
    for (int k = 0; k < count; ++k) all.weights.col(k) = exp_of(all.weights.col(k) - highest);
    all.weights.colwise() /= Array(all.weights.rowwise().sum());
    return all;
  }

  Array mean(const Linear& linear) const override {
    const Array mu = exp_of(linear.eta.col(0));
    const auto whole = uncut(linear, mu);
    return whole.all() ? mu : Array(whole.select(mu, Model::mean(linear)));
  }

  Array draw(const Linear& linear, Random& random) const override {
    const double alpha = dispersion(linear);
    Array y = exp_of(linear.eta.col(0));
    Ints outside;
    for (int i = 0; i < linear.size(); ++i) {
      y[i] = random.poisson(alpha > 0 ? y[i] * alpha * random.gamma(1 / alpha) : y[i]);
      if (y[i] < spec_.form.lower || y[i] > spec_.form.upper) outside.push_back(i);
    }
    if (outside.empty()) return y;
    const Array inside = Model::draw(linear.subset(outside), random);
    for (int i = 0; i < length(outside); ++i) y[outside[i]] = inside[i];
    return y;
  }

  Array value_at(const Linear& linear, const Array& u) const override {
    const double alpha = dispersion(linear);
    return exp_of(linear.eta.col(0)).binaryExpr(u, [&](double mu, double score) {
      return quantile(std::min(normal_cdf(score), 1 - 1e-12), std::min(mu, 1e12), alpha);
    });
  }

  Array latent(const Linear& linear, const Array& y, Random& random) const override {
    const double alpha = dispersion(linear);
    const Array below =
        exp_of(linear.eta.col(0)).binaryExpr(y, [&](double mu, double v) { return cdf(v - 1, mu, alpha); });
    return (below + random.uniforms(linear.size()) * exp_of(log_density(linear, y, nullptr)))
        .unaryExpr(&normal_quantile);
  }

 private:
  double dispersion(const Linear& linear) const { return scalars() == 0 ? 0 : std::exp(linear.scalars[0]); }

  // Whether the limits take next to nothing from each distribution.
  Eigen::Array<bool, Eigen::Dynamic, 1> uncut(const Linear& linear, const Array& mu) const {
    const double lowest = spec_.form.lower == 0 ? -kInfinity : spec_.form.lower;
    const Array reach = 5 * (mu + dispersion(linear) * mu.square()).sqrt();
    return mu - reach > lowest && mu + reach < spec_.form.upper;
  }

  Array score_below(const Linear& linear, double y) const {
    const double alpha = dispersion(linear);
    return exp_of(linear.eta.col(0)).unaryExpr([&](double mu) {
      return normal_quantile(std::isinf(y) ? 1 : cdf(y, mu, alpha));
    });
  }

  // The probabilities of 0, 1, 2 ..., by their recurrence. The first must not underflow.
  static auto masses(double mu, double alpha) {
    return [mass = std::exp(alpha > 0 ? -std::log1p(alpha * mu) / alpha : -mu), ratio = mu / (1 + alpha * mu),
            alpha, y = 0]() mutable {
      const double present = mass;
      mass *= ratio * (1 + alpha * y) / (y + 1);
      ++y;
      return present;
    };
  }

  static double cdf(double y, double mu, double alpha) {
    if (y >= kTabled || mu >= kTabled) return count_cdf(y, mu, alpha);
    auto next = masses(mu, alpha);
    double sum = 0;
    for (int k = 0; k <= y; ++k) sum += next();
    return sum;
  }

  // By the recurrence while counts are small, and then by bisection.
  static double quantile(double probability, double mu, double alpha) {
    double low = -1;
    if (mu < kTabled) {
      auto next = masses(mu, alpha);
      double remaining = probability;
      for (int y = 0; y < 4 * kTabled; ++y) {
        remaining -= next();
        if (remaining <= 0) return y;
      }
    }
    double high = std::ceil(2 * mu) + 1;
    while (count_cdf(high, mu, alpha) < probability && high < 1e15) high *= 2;
    while (high - low > 1) {
      const double middle = std::floor((low + high) / 2);
      (count_cdf(middle, mu, alpha) < probability ? low : high) = middle;
    }
    return high;
  }

  Table curvature(const Linear& linear, const Array& y, const Table& score) const override {
    return scalars() == 0 ? Table(y - score.col(0)) : Model::curvature(linear, y, score);
  }

  Vector start(const Sample& sample) const override {
    Vector at = Regression::start(sample);
    const double typical = average(sample, sample.frame.values(spec_.variable)) + 0.01;
    if (spec_.columns[0] == 0) at[0] = std::log(typical) - (spec_.offset.size() > 0 ? spec_.offset[0] : 0);
    if (scalars() == 1) at[predictors()] = -std::log(1 + std::min(typical, 20.0));
    return at;
  }
};

}  // namespace

std::unique_ptr<Model> make_count(ModelSpec spec) {
  const int scalars = spec.form.method == "poisson" ? 0 : 1;
  return std::make_unique<CountModel>(std::move(spec), scalars);
}

}  // namespace congenial
