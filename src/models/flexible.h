#ifndef CONGENIAL_MODELS_FLEXIBLE_H_
#define CONGENIAL_MODELS_FLEXIBLE_H_

#include "models/continuous.h"

namespace congenial {

// T(x) = mu + sigma * r, where sinh(delta * asinh(r / delta) - epsilon) is standard normal. The form says
// which parts are free: the power in T; log sigma as a second linear predictor; epsilon and log delta.
// The scalars are, as far as they exist: log sigma, epsilon, log delta, power.
class FlexibleModel : public ContinuousModel {
 public:
  explicit FlexibleModel(const ModelSpec& spec, int more_indices = 0);

  std::unique_ptr<Model> clone() const override { return std::make_unique<FlexibleModel>(*this); }
  Array log_density(const Linear& linear, const Array& y, Table* score) const override;

 protected:
  Vector start(const Sample& sample) const override;
  Array to_score(const Linear& linear, const Array& standardised) const override;
  Array from_score(const Linear& linear, const Array& u) const override;
  double power(const Linear& linear) const override;

  // The distribution of a shaped residual r. Its log-density leaves out the root of two pi; unless `score` is
  // null, that gets the derivatives in the shape's own slots, and `by_r` the one in r.
  virtual Array residual_to_score(const Linear& linear, const Array& r) const;
  virtual Array residual_from_score(const Linear& linear, const Array& u) const;
  virtual Array residual_log_density(const Linear& linear, const Array& r, Array& by_r, Table* score) const;
  int shape_scalar() const { return spec_.form.spread ? 0 : 1; }

 private:
  bool free_power() const { return spec_.form.transform.kind == Transform::kPower; }
  Array log_sigma(const Linear& linear) const;
};

}  // namespace congenial

#endif
