// Finds the complete predictors on which a variable depends along a curve.

#include "models/forms.h"
#include "models/projection.h"

namespace congenial {

Ints find_squares(const Problem& problem, ModelSpec spec, const Form& form, const Sample& sample) {
  const FeatureSet& set = sample.frame.set();
  Ints candidates;
  for (const int column : spec.columns) {
    const int node = set[column].node;
    if (node == kNone || node >= length(problem.variables) || problem.incomplete(node) ||
        set[column].two_valued)
      continue;
    if (problem.variables[node].role == Role::kPredictor &&
        set[column].transform.kind == Transform::kIdentity)
      candidates.push_back(column);
  }
  const Ints rows = thin(sample.rows, kMostSearchRows);
  const int n = length(rows);
  if (candidates.empty() || n < 50 + 2 * length(spec.columns)) return {};
  const Projection projection(sample.frame, rows, spec.columns);
  Array r = gather(sample.frame.values(spec.variable), rows);
  if (form.method == "normal") {
    r = form.transform.apply(r);
    r -= projection.fitted(r);
    r /= std::sqrt(r.square().mean()) + 1e-6;
  } else {
    spec.form = form;
    const std::unique_ptr<Model> model = make_model(spec);
    model->fit({sample.frame, rows});
    Random random(0, 0);
    r = model->latent(model->predict(sample.frame, rows), r, random);
  }
  r = r.max(-4).min(4);
  const Array size =
      (r.square() - r.square().mean()) / std::sqrt((r.square() - r.square().mean()).square().mean() + 1e-12);
  const double threshold = price(1, n) + std::log(2 * length(candidates));
  Ints found;
  for (const int column : candidates) {
    Array square(n);
    for (int i = 0; i < n; ++i)
      square[i] = std::min(16.0, std::pow(sample.frame.features(rows[i], column), 2));
    const auto gain = [&](const Array& on, const Array& along) {
      return std::pow((on * along).sum(), 2) / (2 * along.square().sum() + 1e-6 * n);
    };
    // The projection is costly, and matters only where there is something to find.
    square -= square.mean();
    if (std::max(gain(r, square), gain(size, square)) < threshold / 8) continue;
    square -= projection.fitted(square);
    if (std::max(gain(r, square), gain(size, square)) > threshold) found.push_back(set[column].node);
  }
  return found;
}

}  // namespace congenial
