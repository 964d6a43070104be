#include "outcomes/redundant.h"

#include <unordered_map>

#include "data/frame.h"
#include "linalg/cholesky.h"
#include "linalg/dense.h"
#include "linalg/kernels.h"

namespace congenial {
namespace {

constexpr int kSpareRows = 10;  // beyond those that any relation among the columns could fit

Ints rows_with(const Problem& problem, const FeatureSet& set, const Ints& columns, Rows candidates) {
  Ints variables;
  for (const int column : columns)
    variables.insert(variables.end(), set.variables_of(column).begin(), set.variables_of(column).end());
  std::sort(variables.begin(), variables.end());
  variables.erase(std::unique(variables.begin(), variables.end()), variables.end());
  return problem.observed_rows(variables, candidates);
}

// A skipped cell is blank here, and yet its value is known.
bool may_skip(const Problem& problem, const Ints& variables) {
  return std::any_of(variables.begin(), variables.end(),
                     [&](int variable) { return problem.variables[variable].applies != kNone; });
}

// Whether the combination of features is zero wherever its terms are observed.
bool holds(const Problem& problem, const FeatureSet& set, const Vector& relation, Rows all) {
  Ints terms;
  for (int column = 0; column < set.size(); ++column) {
    if (std::abs(relation[column]) > 1e-7) terms.push_back(column);
  }
  for (const int column : terms) {
    if (may_skip(problem, set.variables_of(column))) return false;
  }
  const Ints rows = rows_with(problem, set, terms, all);
  const auto complete = [&](int column) { return column == 0 || problem.is_complete(set[column].node); };
  if (length(rows) < kSpareRows + 2 * length(terms) || std::all_of(terms.begin(), terms.end(), complete))
    return false;
  for (int start = 0; start < length(rows); start += kBatch) {
    const Frame frame(set, problem.columns, Rows(rows).slice(start, kBatch));
    Array values(frame.rows());
    row_dots(frame.features, sequence(frame.rows()), relation.data(), set.width(), values.data());
    if (values.abs().maxCoeff() > 1e-5) return false;
  }
  return true;
}

// Whether the column has one value in each stratum of a Cox model, wherever both are observed.
bool follows_strata(const Problem& problem, int node, Rows all) {
  const int strata = problem.analysis.strata;
  if (strata == kNone || problem.is_complete(node) || may_skip(problem, problem.program.uses(node)))
    return false;
  const Ints route = problem.program.route({node, strata});
  Evaluator evaluator(problem.program);
  std::unordered_map<double, double> firsts;
  int seen = 0;
  for (int start = 0; start < all.size(); start += kBatch) {
    evaluator.run(route, problem.columns, all.slice(start, kBatch));
    for (int i = 0; i < evaluator[node].size(); ++i) {
      const double value = evaluator[node][i];
      if (std::isnan(value + evaluator[strata][i])) continue;
      if (firsts.try_emplace(evaluator[strata][i], value).first->second != value) return false;
      ++seen;
    }
  }
  return seen >= length(firsts) + kSpareRows;
}

// Relations are looked for in some complete rows, and then tried on all others.
Ints determined_by_others(const Problem& problem, const FeatureSet& set, const Ints& columns, Rows all) {
  if (length(problem.analysis.design) < 2) return {};
  const int enough = 200 + 4 * length(columns);
  const Ints rows = thin(rows_with(problem, set, columns, thin(all, 50 * enough)), enough);
  if (length(rows) < kSpareRows + length(columns)) return {};
  const Matrix cross = cross_product(Frame(set, problem.columns, rows).features, sequence(length(rows)));
  const Cholesky factor(cross, columns);
  Ints found;
  for (int j = 0; j < length(columns); ++j) {
    if (!factor.aliased()[j]) continue;
    const Vector others = factor.solve(gather(&cross(columns[j], 0), columns));
    Vector relation = Vector::Unit(set.width(), columns[j]);
    for (int k = 0; k < j; ++k) relation[columns[k]] -= others[k];
    if (!relation.isZero() && holds(problem, set, relation, all)) found.push_back(columns[j]);
  }
  return found;
}

}  // namespace

Ints redundant_columns(const Problem& problem, const FeatureSet& set, const Ints& columns) {
  const Ints all = sequence(problem.rows);
  Ints found = determined_by_others(problem, set, columns, all);
  for (const int column : columns) {
    if (column != 0 && follows_strata(problem, set[column].node, all)) found.push_back(column);
  }
  return found;
}

}  // namespace congenial
