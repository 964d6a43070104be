#ifndef CONGENIAL_SAMPLER_PILOT_H_
#define CONGENIAL_SAMPLER_PILOT_H_

#include "sampler/chain.h"

namespace congenial {

// A plan with one chain on it.
struct Stage {
  Stage(const Problem& problem, const Layout& layout, const std::vector<Form>& forms, const Policy& policy,
        Random random)
      : plan(problem, layout, forms, policy), workspace(plan), chain(plan, random) {}

  Plan plan;
  Workspace workspace;
  Chain chain;
};

// Settles each variable's form and finds a start near the target, which it leaves in the workspace and in
// `start`. The stage's chain is warmed up. The limits of the problem's variables may be narrowed.
std::unique_ptr<Stage> run_pilot(Problem& problem, const Layout& layout, const Policy& policy,
                                 const Fills& start, std::uint64_t seed);

}  // namespace congenial

#endif
