#ifndef CONGENIAL_TERMS_TRANSFORM_H_
#define CONGENIAL_TERMS_TRANSFORM_H_

#include "data/types.h"

namespace congenial {

// The scale on which a variable is modelled, standardised: (T(x) - centre) / scale.
//
// T(x) = (exp(power * L) - 1) / power, or L itself at power zero, where
//   L = log((x - origin) / unit)        for kPower (Box-Cox; a negative unit mirrors it), and
//   L = log((x - origin) / (end - x))   for kOdds.
// kStep is the indicator that x is not at the origin, and kSquare is ((x - origin) / unit)^2.
struct Transform {
  enum Kind { kIdentity, kPower, kOdds, kStep, kSquare };

  Kind kind = kIdentity;
  double centre = 0;
  double scale = 1;
  double origin = 0;
  double end = 0;
  double unit = 1;
  double power = 0;
  double lowest = -kInfinity;  // apply() holds x within these, so that any x can serve as a predictor
  double highest = kInfinity;

  Array log_base(const Array& x) const;                           // L
  Array from_log_base(const Array& base, double at_power) const;  // the standardised value
  Array log_slope(const Array& x, const Array& base, double at_power) const;
  void apply(const ArrayView& x, double* out) const;
  Array apply(const Array& x) const;
  Array invert(const Array& standardised, double at_power) const;  // NaN outside the range of T
  // The standardised value of one limit, which may be infinite or lie beyond the origin.
  double of_limit(double limit, double at_power) const;
};

}  // namespace congenial

#endif
