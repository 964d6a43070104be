#ifndef CONGENIAL_SAMPLER_TILT_H_
#define CONGENIAL_SAMPLER_TILT_H_

#include "sampler/calibration.h"
#include "sampler/plan.h"

namespace congenial {

// The likelihood of the factors, as a function of one variable, for each of a batch of its gaps. A "cell"
// is a place in that batch.
class Tilt {
 public:
  Tilt(Frame& frame, const Step& step, const Factors& factors, Rows rows);

  enum class Parts { kAll, kNotNormal };

  // Minus infinity where x is outside its limits or a term's domain. `slope` needs affine().
  Array log_likelihood(Rows cells, const Array& x, Parts parts = Parts::kAll, Array* slope = nullptr);

  bool affine() const { return polynomial_ && step_.degree <= 1; }
  bool quadratic() const { return polynomial_ && step_.degree == 2; }
  bool all_normal() const;

  // Multiplies normal densities of x by the normal factors, which leaves them normal. Needs affine().
  void absorb_normal_parts(Array& mean, Array& variance);

  // Where the analysis's linear predictor turns. Needs quadratic().
  Array vertex() const;

 private:
  struct Part {
    const Factor* factor;
    Linear rest;       // without the features that move; for a polynomial, its constant term
    Table polynomial;  // the coefficients of t and t^2, with t the standardised variable
  };

  void add_moving(const Part& part, const Table& moved, double sign, Table& eta) const;

  Frame& frame_;
  const Step& step_;
  Rows rows_;
  std::vector<Part> parts_;
  bool polynomial_;  // of low degree, and every factor concave in its one linear predictor
  double centre_ = 0;
  double scale_ = 1;
};

// One update of each cell, which leaves the product of `model` and `tilt` invariant. It is an exact draw for
// a categorical variable, and for a normal one that enters the factors in a straight line.
Array draw_tilted(const Model& model, const Calibration& calibration, const Linear& prior, Tilt& tilt,
                  Array current, Random& random);

}  // namespace congenial

#endif
