#include "joint/points.h"

namespace congenial {
namespace {

constexpr double kNegligible = 1e-30;

// Of a transformed, truncated normal.
Array expectation(const Form& form, const Array& mean, const Array& sd) {
  const Transform& transform = form.transform;
  const Array lower = (transform.of_limit(form.lower, transform.power) - mean) / sd;
  const Array upper = (transform.of_limit(form.upper, transform.power) - mean) / sd;
  Array result = transform.invert(mean, transform.power);
  Ints hard;
  for (int i = 0; i < mean.size(); ++i) {
    if (transform.kind != Transform::kIdentity || lower[i] > -6 || upper[i] < 6) hard.push_back(i);
  }
  const Support grid = truncated_grid(gather(lower.data(), hard), gather(upper.data(), hard),
                                      Array::Constant(length(hard), 0.5));
  const Array centre = gather(mean.data(), hard);
  const Array spread = gather(sd.data(), hard);
  Array sum = Array::Zero(length(hard));
  for (int k = 0; k < grid.values.cols(); ++k) {
    sum += grid.weights.col(k) *
           form.within_limits(transform.invert(centre + spread * grid.values.col(k), transform.power));
  }
  for (int i = 0; i < length(hard); ++i) result[hard[i]] = sum[i];
  return form.within_limits(result);
}

// The standard deviation of a member given the curved ones: zero if it is one of them.
double spread_left(const Pattern& pattern, int member) {
  const auto a = std::find(pattern.members.begin(), pattern.members.end(), member) - pattern.members.begin();
  return a < pattern.curved
             ? 0
             : pattern.root.row(a).segment(pattern.curved, a + 1 - pattern.curved).norm() + 1e-12;
}

}  // namespace

bool is_bent(const Form& form) {
  return form.transform.kind != Transform::kIdentity || std::isfinite(form.lower) ||
         std::isfinite(form.upper);
}

Points::Points(const Joint& joint, const Particles& particles, const Rules& rules, const Ints& needed) {
  const std::vector<ModelSpec>& block = joint.spec().block;
  particle.reserve(particles.weights.size());
  Doubles point_weights;
  point_weights.reserve(particles.weights.size());
  std::vector<const Pattern*> patterns(particles.weights.size());  // of each particle
  std::vector<Doubles> moves(block.size());  // of each member at each point; empty or short where zero
  for (int row = 0; row < particles.rows(); ++row) {
    first.push_back(length(particle));
    const Pattern& pattern = *particles.patterns[row];
    const Rule& rule = rules(pattern);
    const int size = length(rule.weights);
    for (int p = particles.first[row]; p < particles.first[row + 1]; ++p) {
      patterns[p] = &pattern;
      for (int k = 0; k < size; ++k) {
        particle.push_back(p);
        point_weights.push_back(particles.weights[p] * rule.weights[k]);
      }
    }
    const int dimension = static_cast<int>(rule.points.cols());
    for (int a = 0; dimension > 0 && a < length(pattern.members); ++a) {
      Doubles& move = moves[pattern.members[a]];
      move.resize(particle.size());
      for (int start = first.back(); start < length(move); start += size) {
        Eigen::Map<Array> own(&move[start], size);
        for (int b = 0; b < std::min(a + 1, dimension); ++b) own += pattern.root(a, b) * rule.points.col(b);
      }
    }
  }
  const int count = length(particle);
  first.push_back(count);
  weights = ArrayView(point_weights.data(), count);

  values.resize(particles.frame.columns().size());
  for (const int variable : needed) values[variable] = gather(particles.frame.values(variable), particle);
  for (int member = 0; member < length(block); ++member) {
    const ModelSpec& spec = block[member];
    const Ints cells = gaps_in(values[spec.variable].data(), length(values[spec.variable]));
    if (cells.empty()) continue;
    Array standardised(cells.size());
    for (int i = 0; i < length(cells); ++i)
      standardised[i] = particles.frame.features(particle[cells[i]], spec.response_feature);
    if (!moves[member].empty()) {
      moves[member].resize(count);
      standardised += gather(moves[member].data(), cells);
    }
    Array sd = Array::Zero(length(cells));
    for (int i = 0; is_bent(spec.form) && i < length(cells); ++i)
      sd[i] = spread_left(*patterns[particle[cells[i]]], member);
    fill_member(spec, cells, standardised, sd);
  }
  for (const Array& column : values) columns.push_back(column.data());
}

void Points::fill_member(const ModelSpec& spec, const Ints& cells, const Array& standardised,
                         const Array& sd) {
  const Form& form = spec.form;
  const bool averaged = sd[0] > 0 && is_bent(form) && form.lower < form.upper;
  const Array exact = averaged ? expectation(form, standardised, sd)
                               : form.transform.invert(standardised, form.transform.power);
  const Array kept = is_bent(form) ? form.within_limits(exact) : exact;
  for (int i = 0; i < length(cells); ++i) {
    values[spec.variable][cells[i]] = kept[i];
    if (kept[i] != exact[i] && form.lower < form.upper) weights[cells[i]] *= kNegligible;
  }
}

}  // namespace congenial
