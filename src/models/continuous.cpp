#include "models/continuous.h"

namespace congenial {

Array ContinuousModel::value_at(const Linear& linear, const Array& u) const {
  const Array values = spec_.form.transform.invert(from_score(linear, u), power(linear));
  return spec_.whole ? Array((values + 0x1.8p52) - 0x1.8p52) : values;  // rounds to the nearest
}

Array ContinuousModel::latent(const Linear& linear, const Array& y, Random& random) const {
  const Transform& transform = spec_.form.transform;
  const Array x = spec_.whole ? Array(y + random.uniforms(length(y)) - 0.5) : y;
  if (transform.kind == Transform::kIdentity)
    return to_score(linear, (x - transform.centre) / transform.scale);
  return to_score(linear, transform.from_log_base(transform.log_base(x), power(linear)));
}

Array ContinuousModel::score_of_limit(const Linear& linear, double limit, double side) const {
  constexpr double kFar = 1e6;
  const double standardised =
      spec_.form.transform.of_limit(limit + (spec_.whole ? side / 2 : 0), power(linear));
  const Array score = to_score(linear, Array::Constant(linear.size(), std::clamp(standardised, -1e30, 1e30)));
  return score.max(-kFar).min(kFar);
}

Array ContinuousModel::draw(const Linear& linear, Random& random) const {
  Array values = ContinuousModel::value_at(linear, random.normals(linear.size()));
  Ints outside;
  for (int i = 0; i < linear.size(); ++i) {
    if (!(values[i] >= spec_.form.lower && values[i] <= spec_.form.upper)) outside.push_back(i);
  }
  if (outside.empty()) return values;
  const Linear part = linear.subset(outside);
  const Array lower = score_of_limit(part, spec_.form.lower, -1);
  Array u = score_of_limit(part, spec_.form.upper, 1);
  for (int i = 0; i < part.size(); ++i) u[i] = random.truncated_normal(lower[i], u[i]);
  const Array inside = spec_.form.within_limits(ContinuousModel::value_at(part, u));
  for (int i = 0; i < part.size(); ++i) values[outside[i]] = inside[i];
  return values;
}

Support ContinuousModel::support(const Linear& linear, Random* jitter) const {
  const Array offset =
      jitter == nullptr ? Array::Constant(linear.size(), 0.5) : jitter->uniforms(linear.size());
  Support grid = truncated_grid(score_of_limit(linear, spec_.form.lower, -1),
                                score_of_limit(linear, spec_.form.upper, 1), offset);
  for (int k = 0; k < grid.values.cols(); ++k) {
    const Array standardised = from_score(linear, grid.values.col(k));
    grid.values.col(k) = spec_.form.within_limits(spec_.form.transform.invert(standardised, power(linear)));
  }
  return grid;
}

}  // namespace congenial
