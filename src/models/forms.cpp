#include "models/forms.h"

namespace congenial {
namespace {

constexpr int kEnoughForSign = 20;  // observed values, none negative, before negative draws are ruled out

Transform standardised(Transform transform, const Array& x) {
  const Array values = transform.from_log_base(transform.log_base(x), transform.power);
  transform.centre = values.mean();
  const double spread = std::sqrt((values - transform.centre).square().mean());
  transform.scale = spread > 0 ? spread : 1;
  const double low = x.minCoeff();
  const double high = x.maxCoeff();
  if (transform.unit > 0) transform.lowest = transform.origin + (low - transform.origin) / 4;
  const double end = transform.kind == Transform::kOdds ? transform.end : transform.origin;
  if (transform.kind == Transform::kOdds || transform.unit < 0) transform.highest = end - (end - high) / 4;
  return transform;
}

template <class Keep>
Array observed_where(const Problem& problem, int variable, const Keep& keep) {
  Doubles kept;
  std::copy_if(problem.columns[variable], problem.columns[variable] + problem.rows, std::back_inserter(kept),
               [&](double x) { return !std::isnan(x) && keep(x); });
  return ArrayView(kept.data(), length(kept));
}

// A mass at one end: at least a twentieth of the values, and three times as many as at the next value.
bool has_spike(const Problem& problem, int variable, double at) {
  const double* column = problem.columns[variable];
  const auto count = std::count(column, column + problem.rows, at);
  if (count < std::max(5, problem.variables[variable].summary.observed / 20)) return false;
  const Array distance = (observed_where(problem, variable, [&](double x) { return x != at; }) - at).abs();
  return length(distance) >= 10 && count > 3 * (distance == distance.minCoeff()).count();
}

}  // namespace

Transform power_transform(const Array& x, double origin, double power) {
  Transform transform;
  transform.kind = Transform::kPower;
  transform.origin = origin;
  transform.power = power;
  transform.unit = x[0] - origin;
  transform.unit *= std::exp(transform.log_base(x).mean());  // the geometric mean
  return standardised(transform, x);
}

Transform odds_transform(const Array& x, double origin, double end) {
  Transform transform;
  transform.kind = Transform::kOdds;
  transform.origin = origin;
  transform.end = end;
  return standardised(transform, x);
}

// Exponential links can throw a fill far out from an outlying predictor, so fills stay within a few ranges.
void limit_form(Form& form, const Array& x, bool whole, Purpose purpose) {
  const Transform& transform = form.transform;
  const bool mirrored = transform.unit < 0;
  const double margin = whole && form.method != "two_part" ? 1 : 0;
  if (transform.kind != Transform::kIdentity && !mirrored)
    form.lower = std::max(form.lower, transform.origin + margin);
  if (mirrored) form.upper = std::min(form.upper, transform.origin - margin);
  if (transform.kind == Transform::kOdds) form.upper = std::min(form.upper, transform.end - margin);
  // Heavy tails on a log scale have no mean at all, and so get the least room.
  const double transformed = form.shape && form.method != "mixture" ? 1 : 5;
  const double ranges = form.method == "count" ? 2 : transform.kind == Transform::kIdentity ? 3 : transformed;
  const double reach = ranges * (x.maxCoeff() - x.minCoeff());
  form.lower = std::max(form.lower, x.minCoeff() - reach);
  form.upper = std::min(form.upper, x.maxCoeff() + reach + (form.method == "count" ? 10 : 0));
  // Only a straight mean keeps the right to change sign, which leaves the slopes of a deterministic fill
  // unbiased.
  if (purpose == Purpose::kExpectations && transform.kind != Transform::kIdentity && x.minCoeff() >= 0)
    form.lower = std::max(form.lower, 0.0);
  if (whole) {
    form.lower = std::floor(form.lower);
    form.upper = std::ceil(form.upper);
  }
}

Form first_form(const Problem& problem, int variable, Purpose purpose) {
  const Variable& about = problem.variables[variable];
  const Summary& summary = about.summary;
  Form form{about.method, problem.feature(variable).transform, false, false, about.lower, about.upper};
  if (purpose == Purpose::kPredictorOnly) {
    form.method = "normal";
    return form;
  }
  const bool chosen = about.method == "auto" || about.method == "skewed";
  if (chosen && purpose == Purpose::kDraws && summary.min >= 0 && summary.observed >= kEnoughForSign) {
    form.lower = std::max(form.lower, 0.0);
    if (summary.max > 0.75 && summary.max <= 1) form.upper = std::min(form.upper, 1.0);
    if (summary.max > 95 && summary.max <= 100 && summary.observed >= 100)
      form.upper = std::min(form.upper, 100.0);
  }
  if (about.method == "auto") {
    form.method = "normal";
    if (purpose == Purpose::kDraws && !about.levels.empty() && summary.observed >= 5 * length(about.levels)) {
      form.method = "ordinal";
    } else if (about.levels.empty() &&
               (has_spike(problem, variable, summary.min) || has_spike(problem, variable, summary.max))) {
      form.method = "two_part";
    }
  }
  const Array extremes = (Array(2) << summary.min, summary.max).finished();
  if (form.method == "two_part") {
    const bool at_top =
        !has_spike(problem, variable, summary.min) && has_spike(problem, variable, summary.max);
    const double spike = at_top ? summary.max : summary.min;
    form.transform =
        power_transform(observed_where(problem, variable, [&](double x) { return x != spike; }), spike, 0);
    limit_form(form, extremes, about.whole, purpose);
  }
  form.spread = form.method == "unequal_spread";
  form.shape = form.method == "mixture";
  if (form.spread || form.shape || form.method == "count") limit_form(form, extremes, about.whole, purpose);
  if (form.method == "skewed") form.method = "normal";  // until choose_form() has found its shape
  if (summary.min == summary.max) form.lower = form.upper = summary.min;
  return form;
}

// It is flat beyond four standard deviations, so that an outlier does not decide the curve.
Feature square_of(const Problem& problem, int variable) {
  const Summary& summary = problem.variables[variable].summary;
  const double reach = 4 * summary.sd;
  return {variable,
          {Transform::kSquare, 1, 1.5, summary.mean, 0, summary.sd, 0, summary.mean - reach,
           summary.mean + reach},
          false};
}

std::string parametric_method(const Variable& about, const std::string& method) {
  if (method != "pmm" && method != "user") return method;
  return about.levels.size() == 2 ? "logistic" : about.indicators.size() > 1 ? "multinomial" : "normal";
}

bool is_open(const Problem& problem, int variable, const Form& form) {
  const std::string& method = problem.variables[variable].method;
  return method == "auto" || method == "skewed" || form.method == "two_part";
}

Ints add_main_effects(const Problem& problem, int variable, const Form& form, FeatureSet& set) {
  const Variable& about = problem.variables[variable];
  Ints columns;
  for (const int node : about.indicators) columns.push_back(set.add(problem.feature(node)));
  if (!columns.empty()) return columns;
  if (form.method == "two_part") {
    Transform step;
    step.kind = Transform::kStep;
    step.origin = form.transform.origin;
    step.centre = step.scale = 0.5;
    columns.push_back(set.add({variable, step, true}));
  }
  columns.push_back(set.add({variable, form.transform, about.summary.values.size() == 2}));
  return columns;
}

}  // namespace congenial
