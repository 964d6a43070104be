#include "terms/transform.h"

#include "linalg/kernels.h"

namespace congenial {
namespace {

constexpr double kNearZero = 1e-5;  // below this power, a series replaces a difference of near equals

}  // namespace

Array Transform::log_base(const Array& x) const {
  return log_of(kind == kOdds ? Array((x - origin) / (end - x)) : Array((x - origin) / unit));
}

Array Transform::from_log_base(const Array& base, double at_power) const {
  const Array value = std::abs(at_power) < kNearZero ? Array(base + 0.5 * at_power * base.square())
                                                     : Array((exp_of(at_power * base) - 1) / at_power);
  return (std::copysign(1.0, unit) * value - centre) / scale;
}

Array Transform::log_slope(const Array& x, const Array& base, double at_power) const {
  if (kind == kOdds) return -log_of((x - origin) * (end - x) * (scale / (end - origin)));
  return (at_power - 1) * base - std::log(std::abs(unit) * scale);
}

void Transform::apply(const ArrayView& x, double* out) const {
  Eigen::Map<Array> result(out, x.size());
  const auto held = x.unaryExpr([&](double value) { return std::clamp(value, lowest, highest); });
  if (kind == kIdentity) {
    result = (x - centre) * (1 / scale);
  } else if (kind == kStep) {
    result = ((x != origin).cast<double>() + 0 * x - centre) / scale;
  } else if (kind == kSquare) {
    result = (((held - origin) / unit).square() - centre) / scale;
  } else {
    result = from_log_base(log_base(held), power);
  }
}

Array Transform::apply(const Array& x) const {
  Array result(x.size());
  apply({x.data(), x.size()}, result.data());
  return result;
}

Array Transform::invert(const Array& standardised, double at_power) const {
  if (kind == kIdentity) return centre + scale * standardised;
  const Array value = std::copysign(1.0, unit) * (centre + scale * standardised);
  const Array base = std::abs(at_power) < kNearZero ? Array(value - 0.5 * at_power * value.square())
                                                    : Array(log_of(1 + at_power * value) / at_power);
  if (kind == kOdds) return origin + (end - origin) / (1 + exp_of(-base));
  return origin + unit * exp_of(base);
}

double Transform::of_limit(double limit, double at_power) const {
  if (kind == kIdentity) return (limit - centre) / scale;
  double ratio = (limit - origin) / unit;
  if (kind == kOdds) ratio = limit >= end ? kInfinity : std::max(0.0, limit - origin) / (end - limit);
  const double base = std::log(std::clamp(ratio, 1e-100, 1e100));
  return from_log_base(Array::Constant(1, base), at_power)[0];
}

}  // namespace congenial
