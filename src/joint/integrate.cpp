#include "joint/integrate.h"

#include "parallel/tasks.h"

namespace congenial {
namespace {

// The variables of the block that need a rule besides those that the nodes bend.
enum class Also { kNoOthers, kTransformed, kBent, kAll };

// Evaluates the nodes on points, and leaves out the points at which it cannot.
class Integrand {
 public:
  Integrand(const Joint& joint, const Ints& nodes, const Ints& constraints)
      : nodes_(nodes), checked_(nodes), evaluator_(joint.set().program()) {
    checked_.insert(checked_.end(), constraints.begin(), constraints.end());
    route_ = joint.set().program().route(checked_);
    variables_.assign(route_.begin(),
                      std::lower_bound(route_.begin(), route_.end(), joint.set().program().variables()));
  }

  const Ints& variables() const { return variables_; }

  // Marks the variables that the nodes bend, and returns the degree of the rule that they need.
  int find_curved(Joint& joint, Also also) const {
    const Program& program = joint.set().program();
    Flags in_block(program.variables(), false);
    for (const ModelSpec& spec : joint.spec().block) in_block[spec.variable] = true;
    const Ints degrees = program.degrees(in_block);
    Flags curved = also == Also::kAll ? in_block : Flags(in_block.size(), false);
    int degree = 1;
    for (const int node : route_) {
      if (degrees[node] < 2) continue;
      degree = std::max(degree, degrees[node]);
      for (const int variable : program.uses(node)) curved[variable] = in_block[variable];
    }
    for (const ModelSpec& spec : joint.spec().block) {
      if (also == Also::kTransformed && spec.form.transform.kind != Transform::kIdentity)
        curved[spec.variable] = true;
      if (also == Also::kBent && is_bent(spec.form)) curved[spec.variable] = true;
      if (curved[spec.variable] && is_bent(spec.form)) degree = kNotPolynomial;
    }
    joint.set_curved(std::move(curved));
    return degree;
  }

  // Rescales each row's weights to sum to one. They are NaN if no point is usable.
  Table operator()(Points& points) {
    const int count = length(points.particle);
    evaluator_.run(route_, points.columns, sequence(count));
    Array check = Array::Zero(count);
    for (const int node : checked_) check += 0 * evaluator_[node];
    Table values(count, length(nodes_));
    for (int k = 0; k < length(nodes_); ++k) values.col(k) = evaluator_[nodes_[k]];
    for (int row = 0; row + 1 < length(points.first); ++row) {
      double total = 0;
      for (int i = points.first[row]; i < points.first[row + 1]; ++i) {
        if (std::isnan(check[i])) {
          points.weights[i] = 0;
          values.row(i).setZero();
        }
        total += points.weights[i];
      }
      for (int i = points.first[row]; i < points.first[row + 1]; ++i) points.weights[i] /= total;
    }
    return values;
  }

 private:
  Ints nodes_;
  Ints checked_;
  Ints route_;
  Ints variables_;
  Evaluator evaluator_;
};

Points::Rules rules_of_degree(int degree) {
  return [degree, known = std::vector<Rule>()](const Pattern& pattern) mutable -> const Rule& {
    if (length(known) <= pattern.curved) known.resize(pattern.curved + 1);
    if (known[pattern.curved].weights.size() == 0)
      known[pattern.curved] = normal_rule(pattern.curved, degree);
    return known[pattern.curved];
  };
}

// The centre, and one step along each direction that is not curved.
Points::Rules probes() {
  return [rule = Rule()](const Pattern& pattern) mutable -> const Rule& {
    const int straight = length(pattern.members) - pattern.curved;
    rule = {Table::Zero(straight + 1, length(pattern.members)), Array::Ones(straight + 1)};
    for (int k = 0; k < straight; ++k) rule.points(k + 1, pattern.curved + k) = 1;
    return rule;
  };
}

// For each particle, the standard deviation that the straight directions give the first node.
Array straight_spread(const Joint& joint, const Particles& particles, Integrand& integrand) {
  Points points(joint, particles, probes(), integrand.variables());
  const Table values = integrand(points);
  Array variance = Array::Zero(particles.frame.rows());
  for (int i = 0, centre = 0; i < length(points.particle); ++i) {
    if (points.particle[i] != points.particle[centre]) centre = i;
    variance[points.particle[i]] += std::pow(values(i, 0) - values(centre, 0), 2);
  }
  return variance.sqrt();
}

int batch_for(const Joint& joint, int degree) {
  return degree > 3 ? joint.batch_size() / 8 : joint.batch_size();
}

void expect_in_piece(Joint& joint, const Columns& data, Rows rows, const Ints& nodes, const Ints& constraints,
                     Eigen::Ref<Table> result) {
  Integrand integrand(joint, nodes, constraints);
  const int degree = integrand.find_curved(joint, Also::kNoOthers);
  const Points::Rules rules = rules_of_degree(degree);
  const auto average = [&](Rows batch, int start) {
    Points points(joint, joint.condition(data, batch), rules, integrand.variables());
    const Table values = integrand(points);
    if (values.rows() == batch.size() && points.weights.allFinite()) {
      result.middleRows(start, batch.size()) = values;
      return;
    }
    for (int k = 0; k < length(nodes); ++k) {
      for (int row = 0; row < batch.size(); ++row) {
        // Summed about the first point, so that what does not vary comes back exactly.
        const int first = points.first[row];
        double sum = 0 * points.weights[first];
        for (int i = first + 1; i < points.first[row + 1]; ++i)
          sum += points.weights[i] * (values(i, k) - values(first, k));
        result(start + row, k) = values(first, k) + sum;
      }
    }
  };
  for_batches(rows, average, batch_for(joint, degree));
}

}  // namespace

void expect_nodes(Joint& joint, const Columns& data, Rows rows, const Ints& nodes, const Ints& constraints,
                  Eigen::Ref<Table> result) {
  joint.for_pieces(rows, [&](Joint& own, int, Rows some, int start) {
    expect_in_piece(own, data, some, nodes, constraints, result.middleRows(start, some.size()));
  });
}

Distribution describe_nodes(Joint& joint, const Columns& data, Rows rows, const Ints& nodes,
                            const Ints& constraints, Detail detail) {
  constexpr int kSmoothDegree = 19;
  Integrand integrand(joint, nodes, constraints);
  const int needed =
      integrand.find_curved(joint, detail == Detail::kFirstNode ? Also::kTransformed : Also::kAll);
  const int degree = detail == Detail::kMoments ? std::min(needed + 2, 5) : std::max(needed, kSmoothDegree);
  const Points::Rules rules = rules_of_degree(degree);
  const Rule still{Table::Zero(1, 1), Array::Ones(1)};
  const Rule coarse = gauss_hermite(6);
  const Rule fine = gauss_hermite(20);
  Distribution result{{}, {}, std::vector<Doubles>(nodes.size())};
  const auto describe = [&](Rows batch, int start) {
    const Particles particles = joint.condition(data, batch);
    Points points(joint, particles, rules, integrand.variables());
    const Table values = integrand(points);
    const Array spread = detail == Detail::kFirstNode ? straight_spread(joint, particles, integrand)
                                                      : Array::Zero(particles.frame.rows());
    for (int row = 0; row < batch.size(); ++row) {
      for (int i = points.first[row]; i < points.first[row + 1]; ++i) {
        if (points.weights[i] < 1e-12) continue;
        const double sd = spread[points.particle[i]];
        const Rule& line = sd == 0 ? still : particles.patterns[row]->curved > 0 ? coarse : fine;
        for (int k = 0; k < length(line.weights); ++k) {
          result.rows.push_back(start + row);
          result.weights.push_back(points.weights[i] * line.weights[k]);
          for (int j = 0; j < length(nodes); ++j)
            result.values[j].push_back(values(i, j) + (j == 0 ? sd * line.points(k, 0) : 0));
        }
      }
    }
  };
  for_batches(rows, describe, batch_for(joint, needed));
  return result;
}

// The nodes are straight in the members that are not curved, so a step to each side along each of those adds
// what they give. The centre's weight takes the steps' own away.
void visit_completions(Joint& joint, const Columns& data, Rows rows, const Ints& nodes,
                       const Ints& constraints, const PointVisitor& visit) {
  Integrand integrand(joint, nodes, constraints);
  const int degree = integrand.find_curved(joint, Also::kBent);
  const Points::Rules curved_rules = rules_of_degree(degree + 2);
  Rule rule;
  const Points::Rules rules = [&](const Pattern& pattern) -> const Rule& {
    const Rule& curved = curved_rules(pattern);
    const int straight = length(pattern.members) - pattern.curved;
    if (straight == 0) return curved;
    const int size = length(curved.weights) + 2 * straight + 1;
    rule = {Table::Zero(size, length(pattern.members)), Array::Constant(size, 0.5)};
    rule.points.bottomLeftCorner(curved.points.rows(), pattern.curved) = curved.points;
    rule.weights.tail(curved.weights.size()) = curved.weights;
    rule.weights[0] = -straight;
    for (int k = 0; k < straight; ++k) {
      rule.points(1 + k, pattern.curved + k) = 1;
      rule.points(1 + straight + k, pattern.curved + k) = -1;
    }
    return rule;
  };
  Ints variables;
  for (int variable = 0; variable < length(data); ++variable) {
    if (data[variable] != nullptr) variables.push_back(variable);
  }
  const auto complete = [&](Rows batch, int start) {
    Points points(joint, joint.condition(data, batch), rules, variables);
    const Table values = integrand(points);
    visit(start, points, values);
  };
  for_batches(rows, complete, batch_for(joint, degree) / 4);
}

// Each try is a sample of one from every particle. A row keeps the first try that is within its limits.
Table draw_nodes(Joint& joint, const Columns& data, Rows rows, const Ints& nodes, const Ints& constraints,
                 const Flags& whole, Random& random) {
  constexpr int kMostTries = 100;
  Integrand integrand(joint, nodes, constraints);
  integrand.find_curved(joint, Also::kAll);
  Rule rule;
  const Points::Rules noise = [&](const Pattern& pattern) -> const Rule& {
    rule = {random.normals(pattern.curved).transpose(), Array::Ones(1)};
    return rule;
  };
  Table result = Table::Constant(rows.size(), length(nodes), kNaN);
  const auto draw = [&](Rows batch, int start) {
    Ints open = sequence(batch.size());
    for (int attempt = 1; attempt <= kMostTries && !open.empty(); ++attempt) {
      Ints asked;
      for (const int row : open) asked.push_back(batch[row]);
      const Particles particles = joint.condition(data, asked, &random);
      Points points(joint, particles, noise, integrand.variables());
      for (int variable = 0; variable < length(whole); ++variable) {
        for (int i = 0; whole[variable] && i < length(points.values[variable]); ++i) {
          const bool gap =
              std::isnan(data[variable][asked[std::upper_bound(points.first.begin(), points.first.end(), i) -
                                              points.first.begin() - 1]]);
          if (gap) points.values[variable][i] = std::nearbyint(points.values[variable][i]);
        }
      }
      const Array allowed = points.weights;
      const Table values = integrand(points);
      // The last try is among the usable particles alone, however unlikely they are.
      const Array& chances = attempt == kMostTries ? points.weights : particles.weights;
      Ints still_open;
      for (int row = 0; row < length(open); ++row) {
        int chosen = points.first[row];
        double remaining = random.uniform() - chances[chosen];
        while (remaining > 0 && chosen + 1 < points.first[row + 1]) remaining -= chances[++chosen];
        if (points.weights[chosen] > 0) result.row(start + open[row]) = values.row(chosen);
        if (!(points.weights[chosen] > 0 && allowed[chosen] == particles.weights[chosen]))
          still_open.push_back(open[row]);
      }
      open = std::move(still_open);
    }
  };
  for_batches(rows, draw, joint.batch_size());
  return result;
}

}  // namespace congenial
