#include "models/edges.h"

#include "models/forms.h"

namespace congenial {
namespace {

// Of the values times `side`: a little beyond the highest, or infinity if they thin out toward it. The ratio
// of the two stretches is about 0.3 at the end of a uniform distribution, and 1.4 in a normal tail.
double abrupt_edge(const double* column, int rows, double side) {
  constexpr int kOutermost = 40;
  Doubles x;
  for (int i = 0; i < rows; ++i) {
    if (!std::isnan(column[i])) x.push_back(side * column[i]);
  }
  if (length(x) < 2 * kOutermost) return kInfinity;
  std::partial_sort(x.begin(), x.begin() + kOutermost, x.end(), std::greater<>());
  return x[0] - x[9] < 0.8 * (x[9] - x[kOutermost - 1]) ? 2 * x[0] - x[4] : kInfinity;
}

}  // namespace

bool close_edges(Problem& problem, const std::vector<Form>& forms) {
  bool changed = false;
  for (int variable = 0; variable < length(forms); ++variable) {
    Variable& about = problem.variables[variable];
    const Transform& transform = forms[variable].transform;
    if (!problem.incomplete(variable) || transform.kind != Transform::kOdds) continue;
    const Form known = first_form(problem, variable, Purpose::kDraws);
    const auto close = [&](double end, double known_limit, double side, double& limit) {
      if (std::abs(end - known_limit) <= (about.whole ? 1 : 0)) return;
      const double edge = abrupt_edge(problem.columns[variable], problem.rows, side);
      if (edge >= std::min(side * end, side * known_limit)) return;
      limit = side * edge;
      changed = true;
    };
    close(transform.origin, known.lower, -1, about.lower);
    close(transform.end, known.upper, 1, about.upper);
  }
  return changed;
}

}  // namespace congenial
