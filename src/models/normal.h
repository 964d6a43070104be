#ifndef CONGENIAL_MODELS_NORMAL_H_
#define CONGENIAL_MODELS_NORMAL_H_

#include "models/continuous.h"

namespace congenial {

// A linear mean and one variance, fitted from cross products. The linear predictor and the one scalar,
// log sigma, are on the standardised scale of the response.
class NormalModel : public ContinuousModel {
 public:
  explicit NormalModel(ModelSpec spec);

  std::unique_ptr<Model> clone() const override { return std::make_unique<NormalModel>(*this); }
  Tilting tilting() const override { return Tilting::kNormal; }
  bool concave() const override { return true; }
  double precision() const override { return std::exp(-2 * parameters()[predictors()]); }

  void fit(const Sample& sample) override;
  void draw_parameters(const Sample& sample, Random& random) override;
  void finish_draws(bool keep_fit) override {
    if (!keep_fit) factor_ = {};
  }
  Matrix covariance() const override;
  const Flags& aliased() const override { return factor_.aliased(); }
  Array log_density(const Linear& linear, const Array& y, Table* score) const override;
  Array mean(const Linear& linear) const override;

 protected:
  Array to_score(const Linear& linear, const Array& standardised) const override;
  Array from_score(const Linear& linear, const Array& u) const override;

 private:
  double refine(const Sample& sample);

  Cholesky factor_;
  double degrees_of_freedom_ = 0;
};

}  // namespace congenial

#endif
