#ifndef CONGENIAL_JOINT_INFORMATION_H_
#define CONGENIAL_JOINT_INFORMATION_H_

// Scores and information of the joint model, given what is observed.

#include "joint/joint.h"

namespace congenial {

// Each row's expected score, in padded columns.
Matrix joint_scores(Joint& joint, const Columns& data, Rows rows);

// I^-1 right, with I the observed information of the rows. Directions that they say nothing about get zero.
// The models of the head must have their priors.
Matrix divide_by_information(Joint& joint, const Columns& data, Rows rows, Matrix right);

}  // namespace congenial

#endif
