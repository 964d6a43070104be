#ifndef CONGENIAL_OUTCOMES_REDUNDANT_H_
#define CONGENIAL_OUTCOMES_REDUNDANT_H_

#include "data/problem.h"

namespace congenial {

// Those of a design's columns that the earlier ones determine in every row in which that can be seen, as a
// full set of dummies does. Fills keep such a relation only nearly, and a coefficient would be estimated from
// their errors.
Ints redundant_columns(const Problem& problem, const FeatureSet& set, const Ints& columns);

}  // namespace congenial

#endif
