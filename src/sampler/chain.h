#ifndef CONGENIAL_SAMPLER_CHAIN_H_
#define CONGENIAL_SAMPLER_CHAIN_H_

#include "sampler/workspace.h"

namespace congenial {

// The models and the random stream of one imputation. Its data are in a workspace while it runs.
class Chain {
 public:
  Chain(const Plan& plan, Random random);
  // Starts from another chain's fitted models.
  Chain(const Chain& fitted, Random random);

  // Fits the models that a copy of this chain would otherwise have to fit from cold.
  void warm_up(Workspace& workspace);
  // An anchored sweep fits the analysis on the complete rows alone. It only serves to find a start.
  void sweep(Workspace& workspace, bool anchored = false);

  // After each sweep: for each step the mean and standard deviation of its fills and their covariance with
  // the outcome, and then the estimates of the analysis if there are factors.
  const Doubles& trace() const { return trace_; }

  Model& model(int step) { return *models_[step]; }
  Factors& factors() { return factors_; }

 private:
  void update(int number, Workspace& workspace);
  void update_by_user(const Step& step, Workspace& workspace);
  Table keep_in_domain(const Step& step, const Model* model, Rows rows, Array& values, Frame& frame);
  void record(const Step& step, const Frame& frame);

  const Plan* plan_;
  Random random_;
  std::vector<Cloned<Model>> models_;
  Factors factors_;
  Doubles trace_;
};

}  // namespace congenial

#endif
