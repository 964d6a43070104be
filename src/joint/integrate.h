#ifndef CONGENIAL_JOINT_INTEGRATE_H_
#define CONGENIAL_JOINT_INTEGRATE_H_

// Functions of a row's variables, given what is observed in that row and nothing else.

#include "joint/points.h"

namespace congenial {

// The expectation of each node, in each row. Completions under which a node or one of `constraints` is not
// finite are left out.
void expect_nodes(Joint& joint, const Columns& data, Rows rows, const Ints& nodes, const Ints& constraints,
                  Eigen::Ref<Table> result);

// A weighted sample of the nodes' joint distribution, row after row.
struct Distribution {
  Ints rows;  // places in the rows that were asked for
  Doubles weights;
  std::vector<Doubles> values;
};

enum class Detail {
  kMoments,    // right for means and covariances
  kFirstNode,  // right for any smooth function of the first node; the others must not depend on the block
  kAllNodes    // right for any smooth function of them all
};

Distribution describe_nodes(Joint& joint, const Columns& data, Rows rows, const Ints& nodes,
                            const Ints& constraints, Detail detail);

// Completions of a batch of rows, whose weights are right for the covariances of the nodes with any quadratic
// in the block. Some weights are negative.
using PointVisitor = std::function<void(int start, const Points& points, const Table& node_values)>;
void visit_completions(Joint& joint, const Columns& data, Rows rows, const Ints& nodes,
                       const Ints& constraints, const PointVisitor& visit);

// One random completion of each row: the value of each node.
Table draw_nodes(Joint& joint, const Columns& data, Rows rows, const Ints& nodes, const Ints& constraints,
                 const Flags& whole, Random& random);

}  // namespace congenial

#endif
