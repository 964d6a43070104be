#include "data/problem.h"

#include "parallel/tasks.h"

namespace congenial {
namespace {

Summary summarise_node(const Problem& problem, int node) {
  const Ints route = problem.program.route({node});
  Evaluator evaluator(problem.program);
  Array values(problem.rows);
  const auto evaluate = [&](Rows batch, int start) {
    evaluator.run(route, problem.columns, batch);
    values.segment(start, batch.size()) = evaluator[node] + 0 * evaluator[node];  // infinite becomes NaN
  };
  for_batches(sequence(problem.rows), evaluate, 32 * kBatch);
  return summarise(values.data(), problem.rows);
}

}  // namespace

bool Problem::is_complete(int node) const {
  const Ints used = program.uses(node);
  return std::none_of(used.begin(), used.end(), [&](int variable) { return incomplete(variable); });
}

Ints Problem::observed_rows(const Ints& needed, Rows among) const {
  Ints kept(among.begin(), among.end());
  for (const int variable : needed) {
    if (!incomplete(variable)) continue;
    const auto missing = [&](int row) { return std::isnan(columns[variable][row]); };
    kept.erase(std::remove_if(kept.begin(), kept.end(), missing), kept.end());
  }
  return kept;
}

Feature Problem::feature(int node, bool centred) const {
  const Summary summary = node < length(variables) ? variables[node].summary : summarise_node(*this, node);
  Feature result;
  result.node = node;
  result.two_valued = summary.values.size() == 2;
  double scale = result.two_valued ? (summary.max - summary.min) / 2 : summary.sd;
  if (!centred || scale < 1e-13 * std::abs(summary.mean)) scale = std::hypot(scale, summary.mean);
  result.transform.centre = centred ? summary.mean : 0;
  result.transform.scale = scale > 0 ? scale : 1;
  return result;
}

}  // namespace congenial
