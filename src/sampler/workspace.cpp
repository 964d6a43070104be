#include "sampler/workspace.h"

namespace congenial {
namespace {

Array some_observed(const Problem& problem, Rows all, int variable) {
  constexpr int kEnough = 4096;
  const int every = problem.variables[variable].summary.observed / kEnough + 1;
  const Ints rows = thin(all, problem.rows / every);
  Array values(rows.size() + 1);
  int count = 0;
  for (const int row : rows) {
    values[count] = problem.columns[variable][row];
    count += static_cast<int>(!std::isnan(values[count]));
  }
  values[count] = problem.variables[variable].summary.max;
  return values.head(count + 1);
}

}  // namespace

Workspace::Workspace(const Plan& plan)
    : frame(plan.set, plan.problem.columns, plan.layout.source, plan.kept()),
      plan_(plan),
      cross_(plan.layout, frame.features, plan.tracked()) {}

Workspace::Workspace(const Workspace& other)
    : frame(other.frame, other.plan_.layout.all),
      plan_(other.plan_),
      cross_(plan_.layout, frame.features, plan_.tracked()) {}

void Workspace::fill_at_random(Random& random) {
  constexpr int kPlainTries = 50;  // after these, values are stretched beyond the observed ones
  constexpr int kMostTries = 300;
  std::vector<Array> donors;
  for (const Step& step : plan_.steps)
    donors.push_back(some_observed(plan_.problem, plan_.layout.all, step.variable));
  Ints invalid;
  for (int attempt = 0; attempt < kMostTries && (attempt == 0 || !invalid.empty()); ++attempt) {
    std::vector<Ints> redrawn(plan_.steps.size());
    for (int s = 0; s < length(plan_.steps); ++s) {
      const Step& step = plan_.steps[s];
      const Form& form = step.spec.form;
      const Ints& gaps = plan_.layout.gaps[step.variable];
      if (attempt == 0) redrawn[s] = gaps;
      std::set_intersection(gaps.begin(), gaps.end(), invalid.begin(), invalid.end(),
                            std::back_inserter(redrawn[s]));
      const bool stretch = attempt >= kPlainTries && form.method != "pmm" && step.spec.levels.empty();
      const auto donor = [&] { return donors[s][random.below(length(donors[s]))]; };
      for (const int row : redrawn[s]) {
        double value = donor();
        if (stretch) value += std::floor(0.05 * attempt) * (donor() - value);
        frame.writable(step.variable)[row] = std::clamp(value, form.lower, form.upper);
      }
    }
    invalid.clear();
    int culprit = kNone;
    for (int s = 0; s < length(plan_.steps); ++s) {
      const Ints rows = frame.refresh(plan_.steps[s].moving, redrawn[s]);
      if (!rows.empty()) culprit = plan_.steps[s].variable;
      invalid.insert(invalid.end(), rows.begin(), rows.end());
    }
    std::sort(invalid.begin(), invalid.end());
    if (attempt + 1 == kMostTries && culprit != kNone) throw Failure("domain", culprit);
  }
  cross_.forget();
}

void Workspace::load(const Fills& fills, int number) {
  frame.load(plan_.layout, fills, number);
  cross_.forget();
}

void Workspace::commit(const Step& step, Rows rows, const Array& values, const Table& moved) {
  const Ints& columns = step.moving.features;
  const std::ptrdiff_t width = frame.features.cols();
  if (cross_.current()) {
    Table change(rows.size(), length(columns));
    for (int k = 0; k < length(columns); ++k) {
      double* column = frame.features.data() + columns[k];
      for (int i = 0; i < rows.size(); ++i) {
        change(i, k) = moved(i, k) - column[rows[i] * width];
        column[rows[i] * width] += 0.5 * change(i, k);
      }
    }
    cross_.update(step.variable, rows, columns, change);
  }
  for (int k = 0; k < length(columns); ++k) {
    double* column = frame.features.data() + columns[k];
    for (int i = 0; i < rows.size(); ++i) column[rows[i] * width] = moved(i, k);
  }
  double* column = frame.writable(step.variable);
  for (int i = 0; i < rows.size(); ++i) column[rows[i]] = values[i];
}

Sample Workspace::all_rows() {
  const Rows rows = plan_.layout.all;
  if (plan_.weights.size() > 0)
    return {frame, rows, plan_.weights.data(), nullptr, static_cast<int>(plan_.weights.sum())};
  return {frame, rows, nullptr, plan_.sums_all_rows() ? &cross_.observed(kNone) : nullptr};
}

Sample Workspace::sample_for(const Step& step) {
  const Variable& about = plan_.problem.variables[step.variable];
  if (about.applies != kNone) {
    const Rows candidates = step.tilted() ? plan_.layout.all : step.observed;
    const Array applies = frame.evaluate_node(about.applies, candidates);
    applicable_.clear();
    for (int i = 0; i < candidates.size(); ++i) {
      if (applies[i] != 0) applicable_.push_back(candidates[i]);
    }
    return {frame, applicable_};
  }
  if (step.tilted()) return all_rows();
  if (!step.tracked) return {frame, step.observed};
  return {frame, step.observed, nullptr, &cross_.observed(step.variable), about.summary.observed};
}

}  // namespace congenial
