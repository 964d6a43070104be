#include "models/regression.h"

#include "linalg/dense.h"
#include "linalg/kernels.h"

namespace congenial {
namespace {

constexpr double kPredictorPrecision = 1 / (2.5 * 2.5);
constexpr double kRidgePrecision = 1 / (25.0 * 25.0);
constexpr double kScalarPrecision = 1 / (1.5 * 1.5);
constexpr int kPriorRows = 2000;

}  // namespace

Array Form::within_limits(const Array& x) const {
  const double edge = std::clamp(transform.unit > 0 ? transform.lowest : transform.highest, lower, upper);
  return x.unaryExpr(
      [&](double value) { return std::isnan(value) ? edge : std::clamp(value, lower, upper); });
}

void ModelSpec::use(const FeatureSet& set, Ints features) {
  columns = std::move(features);
  two_valued.clear();
  for (const int column : columns) two_valued.push_back(set[column].two_valued);
}

Regression::Regression(ModelSpec spec, int indices, int scalars)
    : spec_(std::move(spec)),
      parameters_(Vector::Zero(indices * predictors() + scalars)),
      coefficients_(indices, 0),
      newton_(spec_.prior ? 0 : predictors()) {}

void Regression::set_parameters(const Vector& parameters) {
  parameters_ = parameters;
  const int last = spec_.columns.empty() ? 0 : *std::max_element(spec_.columns.begin(), spec_.columns.end());
  coefficients_.setZero(indices(), padded(std::max(last + 1, length(spec_.offset))));
  coefficients_.row(0).head(spec_.offset.size()) = spec_.offset;
  for (int k = 0; k < indices(); ++k) {
    for (int j = 0; j < predictors(); ++j)
      coefficients_(k, spec_.columns[j]) += parameters[k * predictors() + j];
  }
}

Linear Regression::predict(const Frame& frame, Rows rows) const {
  Linear linear{Table(rows.size(), indices()), parameters_.tail(scalars())};
  const int width = static_cast<int>(coefficients_.cols());
  for (int k = 0; k < indices(); ++k) {
    row_dots(frame.features, rows, &coefficients_(k, 0), width, linear.eta.col(k).data());
  }
  return linear;
}

Vector Regression::take_columns(const double* by_feature) const { return gather(by_feature, spec_.columns); }

double Regression::average(const Sample& sample, const double* values) const {
  if (sample.weights == nullptr) return gather(values, sample.rows).mean();
  const Array weights = gather(sample.weights, sample.rows);
  return (weights * gather(values, sample.rows)).sum() / weights.sum();
}

Vector Regression::start(const Sample&) const { return Vector::Zero(parameters_.size()); }

// The precision is X'X / n / 2.5^2, which speaks of the linear predictor and so is the same however the
// predictors are scaled or combined. A two-valued predictor counts as if balanced, so that a rare level is
// held as firmly as a common one. A slight ridge covers what is collinear.
void Regression::set_prior(const Sample& sample) {
  estimate_ = start(sample);
  if (!spec_.prior) return;
  prior_mean_ = estimate_;
  const Ints rows = thin(sample.rows, kPriorRows);
  prior_precision_ = submatrix(cross_product(sample.frame.features, rows), spec_.columns) / length(rows);
  for (int j = 0; j < predictors(); ++j) {
    if (spec_.two_valued[j]) prior_precision_(j, j) = std::max(prior_precision_(j, j), 1.0);
    for (int k = 0; k < indices() && spec_.columns[j] != 0; ++k) prior_mean_[k * predictors() + j] = 0;
  }
  prior_precision_ *= kPredictorPrecision;
  prior_precision_.diagonal().array() += kRidgePrecision;
}

// Normal as far as a typical draw from it, and with Cauchy's tails beyond, so that categories which the
// predictors really do tell apart are not blurred.
double Regression::log_prior(Vector* gradient, Information* information) const {
  if (prior_mean_.size() == 0) return 0;
  const int p = predictors();
  const Vector deviation = parameters_ - prior_mean_;
  Vector pull = kScalarPrecision * deviation;
  double value = -0.5 * deviation.tail(scalars()).dot(pull.tail(scalars()));
  for (int k = 0; k < indices(); ++k) {
    const Vector normal_pull = product(prior_precision_, Vector(deviation.segment(start_of(k), p)));
    const double distance = deviation.segment(start_of(k), p).dot(normal_pull);
    const double weight = std::min(1.0, (1 + p) / (1 + distance));
    value += 0.5 * ((1 + p) * std::log(weight) - std::min<double>(distance, p));
    pull.segment(start_of(k), p) = weight * normal_pull;
    if (information == nullptr) continue;
    const int corner = information->size() > 1 ? 0 : k * p;
    (*information)[information->size() > 1 ? k : 0].block(corner, corner, p, p) += weight * prior_precision_;
  }
  if (gradient != nullptr) *gradient -= pull;
  if (information != nullptr && scalars() > 0)
    information->back().diagonal().tail(scalars()).array() += kScalarPrecision;
  return value;
}

double Regression::log_posterior(const Sample& sample, const Vector& at, Vector* gradient,
                                 Information* information) {
  set_parameters(at);
  const double likelihood = log_likelihood(sample, gradient, information);
  return likelihood + log_prior(gradient, information);
}

void Regression::fit(const Sample& sample) {
  if (estimate_.size() == 0) set_prior(sample);
  const Objective objective = [&](const Vector& at, Vector& gradient, Information* information) {
    return log_posterior(sample, at, &gradient, information);
  };
  const auto precision = spec_.exact ? Newton::Precision::kExact : Newton::Precision::kDraw;
  converged_ = newton_.maximise(objective, estimate_, precision);
  if (!estimate_.allFinite()) throw Failure("diverged", spec_.variable);
  set_parameters(estimate_);
}

// A draw from the normal approximation at the mode. Where that is wide, as under separation, the posterior
// falls much faster on one side, so a far draw is kept only in proportion to its true density.
void Regression::draw_parameters(const Sample& sample, Random& random) {
  constexpr int kMostTries = 8;
  constexpr int kMostChecked = 100;
  constexpr double kFar = 0.5;
  Vector best = estimate_;
  double best_ratio = -kInfinity;
  for (int attempt = 0; attempt < kMostTries && estimate_.size() > 0; ++attempt) {
    const Vector noise = random.normals(length(estimate_));
    const Vector deviation = newton_.correlate(noise);
    const Vector draw = estimate_ + deviation;
    if (length(draw) > kMostChecked || deviation.cwiseAbs().maxCoeff() < kFar) return set_parameters(draw);
    const double drop = newton_.maximum() - log_posterior(sample, draw, nullptr, nullptr);
    const double log_ratio = 0.5 * noise.squaredNorm() - drop;
    if (std::log(random.uniform()) < log_ratio + 1) return;
    if (log_ratio > best_ratio) {
      best = draw;
      best_ratio = log_ratio;
    }
  }
  set_parameters(best);
}

}  // namespace congenial
