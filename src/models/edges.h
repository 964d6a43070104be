#ifndef CONGENIAL_MODELS_EDGES_H_
#define CONGENIAL_MODELS_EDGES_H_

#include "models/regression.h"

namespace congenial {

// The ends of a bounded variable's transform are put beyond its fills, and fills reach up to them, so an end
// that starts too far out never comes back. Where the observed values stop abruptly on that side, this makes
// their edge a limit of the variable. Returns whether any limit has changed.
bool close_edges(Problem& problem, const std::vector<Form>& forms);

}  // namespace congenial

#endif
