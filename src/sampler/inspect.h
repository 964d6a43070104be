#ifndef CONGENIAL_SAMPLER_INSPECT_H_
#define CONGENIAL_SAMPLER_INSPECT_H_

// Looks at the models of a finished imputation, refitted to one of its completed data sets.

#include "sampler/pilot.h"

namespace congenial {

// Loads a completed data set, and fits the factors to it. Each function below fits its own step's model.
void refit(Stage& stage, const Fills& fills, int number);

// How one step's model fits some of the rows that it was fitted on, and what it says of some gaps.
struct StepFit {
  Ints rows;  // in the data's order: first the fitted ones, then gaps that were not among them
  int fitted = 0;
  Array value;
  Array mean;
  Array score;        // the normal score of the value: standard normal if the model is right
  Array probability;  // the density of the value
  Table predictors;   // standardised, without the intercept
  Vector estimate;
  Vector standard_error;
};

StepFit inspect_step(Stage& stage, int step, int most_rows, Random& random);

// One gap's distribution at the estimates.
struct GapDistribution {
  Array log_prior;
  Array log_likelihood;  // zero for a classic step
  Array draws;
};

// `row` is in the data's order. Each draw is the end of its own run of `updates` updates.
GapDistribution inspect_gap(Stage& stage, int step, int row, const Array& values, int draws, int updates,
                            Random& random);

// For each of the step's gaps, in the data's order, the log of each level's chance, up to the row's constant.
Table inspect_levels(Stage& stage, int step, const Array& levels, Random& random);

}  // namespace congenial

#endif
