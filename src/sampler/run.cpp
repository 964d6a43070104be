#include "sampler/run.h"

#include "parallel/tasks.h"
#include "sampler/pilot.h"
#include "sampler/stopping.h"

namespace congenial {
namespace {

constexpr int kFewestSweeps = 10;
constexpr int kFewestDraws = 40;  // sweeps over all chains, so that an autocorrelation can be estimated
constexpr int kMostSweeps = 1000;

}  // namespace

RunResult run_chains(Problem& problem, const RunSettings& settings, const Fills& fills, Progress& progress) {
  const Layout layout(problem);
  std::vector<Array> start_values;
  Fills start;
  for (const Ints& gaps : layout.gaps) start.push_back(start_values.emplace_back(gaps.size()).data());
  const std::unique_ptr<Stage> stage = run_pilot(problem, layout, settings.policy, start, settings.seed);
  const Plan& plan = stage->plan;

  RunResult result;
  result.forms = plan.forms;
  result.independent = plan.independent();
  for (const Step& step : plan.steps) {
    result.order.push_back(step.variable);
    result.tilted.push_back(step.tilted());
  }
  std::vector<Chain> chains;
  chains.reserve(settings.chains);
  std::vector<const Doubles*> traces;
  traces.reserve(settings.chains);
  for (int k = 0; k < settings.chains; ++k)
    traces.push_back(&chains.emplace_back(stage->chain, Random(settings.seed, k)).trace());

  // An exact draw needs no start, unless a value may have to stay where it is.
  const bool forgetful = result.independent && problem.constraints.empty() && !problem.imputer;
  std::vector<std::unique_ptr<Workspace>> spare(settings.threads);
  run_tasks(settings.threads - 1, settings.threads,
            [&](int task, int) { spare[task + 1] = std::make_unique<Workspace>(stage->workspace); });
  int target = settings.sweeps;
  if (target == 0) target = result.independent ? 1 : std::max(kFewestSweeps, kFewestDraws / settings.chains);
  while (true) {
    progress.planned = std::int64_t{target} * settings.chains;
    run_tasks(settings.chains, settings.threads, [&](int k, int thread) {
      Workspace& workspace = thread == 0 ? stage->workspace : *spare[thread];
      if (!forgetful) workspace.load(result.sweeps == 0 ? start : fills, result.sweeps == 0 ? 0 : k);
      for (int sweep = result.sweeps; sweep < target; ++sweep, ++progress.done) chains[k].sweep(workspace);
      workspace.frame.save(layout, fills, k);
    });
    result.sweeps = target;
    result.persistence = persistence(traces, target);
    const double needed = result.independent ? 1
                          : target < 3       ? kInfinity
                                             : sweeps_to_forget(result.persistence.maxCoeff());
    result.settled = needed <= target && (result.independent || target >= kFewestSweeps);
    if (result.settled || settings.sweeps > 0 || target == kMostSweeps) break;
    target =
        static_cast<int>(std::min<double>(kMostSweeps, std::clamp(1.1 * needed, 1.4 * target, 2.0 * target)));
  }
  for (const Doubles* trace : traces) result.traces.push_back(*trace);
  return result;
}

}  // namespace congenial
