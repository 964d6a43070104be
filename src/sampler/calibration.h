#ifndef CONGENIAL_SAMPLER_CALIBRATION_H_
#define CONGENIAL_SAMPLER_CALIBRATION_H_

#include "models/model.h"

namespace congenial {

// A curved analysis learns its curve partly from the shape of its predictor's distribution, so a small fault
// in that shape biases it. This mends a continuous model: the rows are sorted into cells by their linear
// predictor and their normal score, and each cell's density is multiplied by a weight of its own.
class Calibration {
 public:
  Calibration() = default;  // all weights are one
  // Counts the rows in each cell, at the model's present parameters. The weights are their posterior means.
  Calibration(const Model& model, const Sample& sample, Random& random);

  void draw_weights(Random& random);

  // Of rows with the given normal scores, or values.
  Array log_weight(const Linear& linear, const Array& scores) const;
  Array log_weight(const Model& model, const Linear& linear, const Array& values, Random& random) const;
  // The normal scores under the mended model.
  Array mend(const Linear& linear, Array scores) const;

 private:
  Ints cells(const Linear& linear, const Array& scores) const;
  template <class Gamma>
  void set_weights(const Gamma& gamma);

  Doubles borders_;  // between the groups of the linear predictor
  Table counts_;     // a row for each bin of the score, and a column for each group
  Table expected_;
  Table log_weights_;
};

}  // namespace congenial

#endif
