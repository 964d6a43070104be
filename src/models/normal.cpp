#include "models/normal.h"

#include "linalg/dense.h"
#include "linalg/kernels.h"
#include "parallel/tasks.h"
#include "random/special.h"

namespace congenial {

NormalModel::NormalModel(ModelSpec spec) : ContinuousModel(std::move(spec), 1, 1) {
  spec_.offset /= spec_.form.transform.scale;
}

void NormalModel::fit(const Sample& sample) {
  const Matrix computed =
      sample.cross == nullptr ? cross_product(sample.frame.features, sample.rows, sample.weights) : Matrix();
  const Matrix& cross = sample.cross == nullptr ? computed : *sample.cross;
  factor_ = Cholesky(cross, spec_.columns);
  degrees_of_freedom_ = sample.size - factor_.rank();
  if (degrees_of_freedom_ < 1) throw Failure("too_few", spec_.variable);

  // The response less the offset is a combination of features.
  Vector response = Vector::Unit(cross.cols(), spec_.response_feature);
  response.head(spec_.offset.size()) -= spec_.offset;
  const Vector with_response =
      spec_.offset.size() == 0 ? Vector(cross.row(spec_.response_feature)) : product(cross, response);
  const double total = response.dot(with_response);
  const Vector effects = factor_.forward(take_columns(with_response.data()));
  double residual = total - effects.squaredNorm();
  estimate_.setZero(predictors() + 1);
  estimate_.head(predictors()) = factor_.backward(effects);
  if (spec_.exact && (factor_.smallest_share() < 1e-4 || residual < 1e-5 * total)) {
    refine(sample);
    residual = refine(sample);
  } else {
    residual = std::max(residual, 1e-14 * cross(0, 0));
  }
  estimate_[predictors()] = 0.5 * std::log(std::max(residual, 1e-200) / degrees_of_freedom_);
  if (!estimate_.allFinite()) throw Failure("diverged", spec_.variable);
  set_parameters(estimate_);
}

// Cross products lose digits when the fit is close or the design ill-conditioned. Regressing the residuals
// wins them back. Returns the residual sum of squares.
double NormalModel::refine(const Sample& sample) {
  set_parameters(estimate_);
  const Matrix& features = sample.frame.features;
  Vector with_residual = Vector::Zero(features.cols());
  double squares = 0;
  for_batches(sample.rows, [&](Rows batch, int) {
    Array residual = -predict(sample.frame, batch).eta.col(0);
    for (int i = 0; i < batch.size(); ++i) residual[i] += features(batch[i], spec_.response_feature);
    const Array weighted = sample.weights == nullptr ? residual : residual * gather(sample.weights, batch);
    squares += (residual * weighted).sum();
    add_weighted_rows(features, batch, weighted.data(), with_residual.data());
  });
  estimate_.head(predictors()) += factor_.solve(take_columns(with_residual.data()));
  return squares;
}

// sigma^2 = RSS / chisq(df), and then b ~ N(b_hat, sigma^2 (X'X)^-1).
void NormalModel::draw_parameters(const Sample&, Random& random) {
  const int p = predictors();
  Vector draw = estimate_;
  draw[p] += 0.5 * std::log(degrees_of_freedom_ / (2 * random.gamma(degrees_of_freedom_ / 2)));
  draw.head(p) += std::exp(draw[p]) * factor_.backward(random.normals(p));
  set_parameters(draw);
}

Matrix NormalModel::covariance() const {
  const int p = predictors();
  Matrix result = Matrix::Zero(p + 1, p + 1);
  result.topLeftCorner(p, p) = std::exp(2 * estimate_[p]) * factor_.inverse();
  result(p, p) = 0.5 / degrees_of_freedom_;
  return result;
}

Array NormalModel::to_score(const Linear& linear, const Array& standardised) const {
  return (standardised - linear.eta.col(0)) * std::exp(-linear.scalars[0]);
}

Array NormalModel::from_score(const Linear& linear, const Array& u) const {
  return linear.eta.col(0) + std::exp(linear.scalars[0]) * u;
}

Array NormalModel::log_density(const Linear& linear, const Array& y, Table* score) const {
  const Transform& transform = spec_.form.transform;
  const Array u = to_score(linear, (y - transform.centre) * (1 / transform.scale));
  if (score != nullptr) {
    score->col(0) = u * std::exp(-linear.scalars[0]);
    score->col(1) = u.square() - 1;
  }
  return -0.5 * u.square() - (linear.scalars[0] + std::log(transform.scale) + kLogRootTwoPi);
}

Array NormalModel::mean(const Linear& linear) const {
  if (std::isfinite(spec_.form.lower) || std::isfinite(spec_.form.upper)) return Model::mean(linear);
  return spec_.form.transform.invert(linear.eta.col(0), 0);
}

std::unique_ptr<Model> make_normal(ModelSpec spec) { return std::make_unique<NormalModel>(std::move(spec)); }

}  // namespace congenial
