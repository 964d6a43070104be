#ifndef CONGENIAL_SAMPLER_RUN_H_
#define CONGENIAL_SAMPLER_RUN_H_

#include <atomic>

#include "sampler/plan.h"

namespace congenial {

struct RunSettings {
  Policy policy;
  int chains = 1;
  int sweeps = 0;  // zero: until the chains have settled
  int threads = 1;
  std::uint64_t seed = 0;
};

// In sweeps, over all chains. Any thread may read it.
struct Progress {
  std::atomic<std::int64_t> done{0};
  std::atomic<std::int64_t> planned{0};
};

struct RunResult {
  std::vector<Form> forms;
  Ints order;  // the variables, as they are drawn
  Flags tilted;
  bool independent = false;
  int sweeps = 0;
  bool settled = false;
  std::vector<Doubles> traces;
  Array persistence;
};

// Runs the chains, and writes each one's last state to `fills`.
RunResult run_chains(Problem& problem, const RunSettings& settings, const Fills& fills, Progress& progress);

}  // namespace congenial

#endif
