#ifndef CONGENIAL_SAMPLER_WORKSPACE_H_
#define CONGENIAL_SAMPLER_WORKSPACE_H_

#include "sampler/cross_products.h"
#include "sampler/plan.h"

namespace congenial {

// One completed data set, and its cross products. Each thread has one, which its chains take in turn.
class Workspace {
 public:
  explicit Workspace(const Plan& plan);
  Workspace(const Workspace& other);

  // Fills the gaps with observed values, drawn at random, under which every term can be computed.
  void fill_at_random(Random& random);
  void load(const Fills& fills, int number);

  // Gives the step's variable new values in some consecutive gaps. `moved` has the features that follow.
  void commit(const Step& step, Rows rows, const Array& values, const Table& moved);

  // What to fit on. A sample is good until the next call.
  Sample sample_for(const Step& step);
  Sample all_rows();

  Frame frame;

 private:
  const Plan& plan_;
  CrossProducts cross_;
  Ints applicable_;
};

}  // namespace congenial

#endif
