#ifndef CONGENIAL_MODELS_CONTINUOUS_H_
#define CONGENIAL_MODELS_CONTINUOUS_H_

#include "models/model.h"

namespace congenial {

// A variable that is a rising function of a standard normal. Truncation and rounding are done here, once.
class ContinuousModel : public Model {
 public:
  using Model::Model;

  Tilting tilting() const override { return Tilting::kLatent; }
  Support support(const Linear& linear, Random* jitter) const override;
  Array draw(const Linear& linear, Random& random) const override;
  Array value_at(const Linear& linear, const Array& u) const override;
  Array latent(const Linear& linear, const Array& y, Random& random) const override;

 protected:
  // Between the standardised, transformed variable and its normal score.
  virtual Array to_score(const Linear& linear, const Array& standardised) const = 0;
  virtual Array from_score(const Linear& linear, const Array& u) const = 0;
  virtual double power(const Linear&) const { return spec_.form.transform.power; }

 private:
  Array score_of_limit(const Linear& linear, double limit, double side) const;
};

}  // namespace congenial

#endif
