#include "models/model.h"

#include <map>

#include "random/special.h"

namespace congenial {

std::unique_ptr<Model> make_model(ModelSpec spec) {
  static const std::map<std::string, std::unique_ptr<Model> (*)(ModelSpec)> methods = {
      {"normal", make_normal},
      {"mean", make_mean},
      {"pmm", make_pmm},
      {"skewed", make_flexible},
      {"unequal_spread", make_flexible},
      {"two_part", make_two_part},
      {"mixture", make_mixture},
      {"logistic", make_logistic},
      {"multinomial", make_multinomial},
      {"ordinal", make_ordinal},
      {"count", make_count},
      {"poisson", make_count},
  };
  const auto make = methods.at(spec.form.method);
  return make(std::move(spec));
}

ModelSpec model_spec(const Problem& problem, int variable, const Form& form) {
  ModelSpec spec;
  spec.variable = variable;
  spec.form = form;
  spec.levels = problem.variables[variable].levels;
  spec.whole = problem.variables[variable].whole;
  return spec;
}

Array Model::draw(const Linear& linear, Random& random) const {
  const Support values = support(linear, &random);
  const Ints chosen = draw_columns(values.weights, random);
  Array result(linear.size());
  for (int i = 0; i < linear.size(); ++i) result[i] = values.values(i, chosen[i]);
  return result;
}

Table Model::draw_many(const Linear& linear, int count, Random& random) const {
  Table draws(linear.size(), count);
  for (int k = 0; k < count; ++k) draws.col(k) = draw(linear, random);
  return draws;
}

Array Model::mean(const Linear& linear) const {
  const Support values = support(linear, nullptr);
  return (values.values * values.weights).rowwise().sum();
}

Array Model::value_at(const Linear& linear, const Array& u) const {
  const Support values = support(linear, nullptr);
  Array result(linear.size());
  for (int i = 0; i < linear.size(); ++i) {
    double remaining = normal_cdf(u[i]) - values.weights(i, 0);
    int k = 0;
    while (remaining > 0 && k + 1 < values.weights.cols()) remaining -= values.weights(i, ++k);
    result[i] = values.values(i, k);
  }
  return result;
}

Array Model::latent(const Linear& linear, const Array& y, Random& random) const {
  const Support values = support(linear, nullptr);
  const Array share = random.uniforms(linear.size());
  Array below = Array::Zero(linear.size());
  for (int k = 0; k < values.values.cols(); ++k) {
    const auto value = values.values.col(k);
    below += values.weights.col(k) * ((value < y).cast<double>() + share * (value == y).cast<double>());
  }
  return below.unaryExpr(&normal_quantile);
}

Support Model::on_levels(Table probabilities) const {
  Support result{Table(probabilities.rows(), probabilities.cols()), std::move(probabilities)};
  for (int k = 0; k < length(spec_.levels); ++k) result.values.col(k) = spec_.levels[k];
  return result;
}

// The nearest level, so that a new row may hold a value between two.
Ints Model::level_codes(const Array& y) const {
  Ints codes(y.size(), 0);
  for (int k = 1; k < length(spec_.levels); ++k) {
    const double border = (spec_.levels[k - 1] + spec_.levels[k]) / 2;
    for (int i = 0; i < y.size(); ++i) codes[i] += static_cast<int>(y[i] > border);
  }
  return codes;
}

Array Model::level_shares(const Sample& sample) const {
  const Ints codes = level_codes(gather(sample.frame.values(spec_.variable), sample.rows));
  Array counts = Array::Constant(length(spec_.levels), 0.5);
  for (int i = 0; i < length(codes); ++i) {
    counts[codes[i]] += sample.weights == nullptr ? 1 : sample.weights[sample.rows[i]];
  }
  return counts / counts.sum();
}

}  // namespace congenial
