#include "models/flexible.h"

#include "linalg/dense.h"
#include "linalg/kernels.h"
#include "random/special.h"

namespace congenial {
namespace {

Array asinh_of(const Array& x) {
  const Array size = log_of(x.abs() + (1 + x.square()).sqrt());
  return size.binaryExpr(x, [](double a, double b) { return std::copysign(a, b); });
}

Array sinh_of(const Array& x) {
  const Array growth = exp_of(x);
  return 0.5 * (growth - growth.inverse());
}

int count_scalars(const Form& form) {
  return (form.spread ? 0 : 1) + (form.shape ? 2 : 0) + (form.transform.kind == Transform::kPower ? 1 : 0);
}

}  // namespace

FlexibleModel::FlexibleModel(const ModelSpec& spec, int more_indices)
    : ContinuousModel(spec, (spec.form.spread ? 2 : 1) + more_indices, count_scalars(spec.form)) {
  spec_.offset.resize(0);
}

double FlexibleModel::power(const Linear& linear) const {
  return free_power() ? linear.scalars[scalars() - 1] : 0;
}

Array FlexibleModel::log_sigma(const Linear& linear) const {
  return spec_.form.spread ? Array(linear.eta.col(1)) : Array::Constant(linear.size(), linear.scalars[0]);
}

// Least squares on the transformed scale.
Vector FlexibleModel::start(const Sample& sample) const {
  const Array y = gather(sample.frame.values(spec_.variable), sample.rows);
  const Array response = spec_.form.transform.apply(y);
  const Matrix& features = sample.frame.features;
  Vector with_response = Vector::Zero(features.cols());
  add_weighted_rows(features, sample.rows, response.data(), with_response.data());
  const Cholesky factor(cross_product(features, sample.rows), spec_.columns);
  const int freedom = sample.rows.size() - factor.rank();
  if (freedom < 1) throw Failure("too_few", spec_.variable);
  const Vector effects = factor.forward(take_columns(with_response.data()));
  const double variance = (response.square().sum() - effects.squaredNorm()) / freedom;

  Vector at = Regression::start(sample);
  at.head(predictors()) = factor.backward(effects);
  at[start_of(spec_.form.spread ? 1 : indices())] = 0.5 * std::log(std::max(variance, 1e-12));
  if (free_power()) at[at.size() - 1] = spec_.form.transform.power;
  return at;
}

Array FlexibleModel::to_score(const Linear& linear, const Array& standardised) const {
  const Array r = (standardised - linear.eta.col(0)) * exp_of(-log_sigma(linear));
  return spec_.form.shape ? residual_to_score(linear, r) : r;
}

Array FlexibleModel::from_score(const Linear& linear, const Array& u) const {
  return linear.eta.col(0) +
         exp_of(log_sigma(linear)) * (spec_.form.shape ? residual_from_score(linear, u) : u);
}

Array FlexibleModel::residual_to_score(const Linear& linear, const Array& r) const {
  const double delta = std::exp(linear.scalars[shape_scalar() + 1]);
  return sinh_of(delta * asinh_of(r / delta) - linear.scalars[shape_scalar()]);
}

Array FlexibleModel::residual_from_score(const Linear& linear, const Array& u) const {
  const double delta = std::exp(linear.scalars[shape_scalar() + 1]);
  return delta * sinh_of((asinh_of(u) + linear.scalars[shape_scalar()]) / delta);
}

Array FlexibleModel::residual_log_density(const Linear& linear, const Array& r, Array& by_r,
                                          Table* score) const {
  const double delta = std::exp(linear.scalars[shape_scalar() + 1]);
  const Array s = r / delta;
  const Array flatten = (1 + s.square()).rsqrt();
  const Array angle = delta * asinh_of(s);
  const Array u = sinh_of(angle - linear.scalars[shape_scalar()]);
  const Array cosh = (1 + u.square()).sqrt();
  if (score != nullptr) {
    const Array by_angle = u / cosh - u * cosh;
    const Array by_s = (by_angle * delta - s * flatten) * flatten;
    by_r = by_s / delta;
    score->col(indices() + shape_scalar()) = -by_angle;
    score->col(indices() + shape_scalar() + 1) = by_angle * angle - by_s * s;
  }
  return log_of(cosh * flatten) - 0.5 * u.square();
}

Array FlexibleModel::log_density(const Linear& linear, const Array& y, Table* score) const {
  const Transform& transform = spec_.form.transform;
  const bool plain = transform.kind == Transform::kIdentity;
  const double lambda = power(linear);
  const Array base = plain ? Array() : transform.log_base(y);
  const Array t =
      plain ? Array((y - transform.centre) / transform.scale) : transform.from_log_base(base, lambda);
  const Array log_scale = log_sigma(linear);
  const Array reciprocal = exp_of(-log_scale);
  const Array r = (t - linear.eta.col(0)) * reciprocal;

  Array density = -log_scale - kLogRootTwoPi;
  if (plain) {
    density -= std::log(transform.scale);
  } else {
    density += transform.log_slope(y, base, lambda);
  }
  Array by_r = -r;
  if (spec_.form.shape) {
    density += residual_log_density(linear, r, by_r, score);
  } else {
    density -= 0.5 * r.square();
  }
  if (score == nullptr) return density;

  score->col(0) = -by_r * reciprocal;
  score->col(spec_.form.spread ? 1 : indices()) = -by_r * r - 1;
  if (free_power()) {
    const double side = std::copysign(1.0, transform.unit);
    const Array value = side * (transform.centre + transform.scale * t);
    const Array by_power = std::abs(lambda) < 1e-3 ? Array(base.square() * (0.5 + lambda / 3 * base))
                                                   : Array((base * (1 + lambda * value) - value) / lambda);
    score->col(slots() - 1) = base - score->col(0) * by_power * (side / transform.scale);
  }
  return density;
}

std::unique_ptr<Model> make_flexible(ModelSpec spec) {  // NOLINT: the table's signature
  return std::make_unique<FlexibleModel>(spec);
}

}  // namespace congenial
