// Maximum likelihood for the joint model. Regressions iterated on their own fills would make each variable
// the outcome of the others and bias the slopes; EM also carries the variance of what is missing.

#include "joint/joint.h"
#include "linalg/dense.h"
#include "linalg/kernels.h"
#include "parallel/tasks.h"

namespace congenial {
namespace {

constexpr int kMostCycles = 300;
constexpr int kManyRows = 5000;

void add_to(Information& sum, const Information& part) {
  if (sum.empty()) {
    sum = part;
    return;
  }
  for (int block = 0; block < length(part); ++block) sum[block] += part[block];
}

// The block's models are refitted from the expected cross products. Those of the head take one Newton step.
class Maximiser {
 public:
  Maximiser(Joint& joint, const Columns& data, Rows rows, const double* weights)
      : joint_(joint), data_(data), weights_(weights) {
    Ints complete;
    for (const int row : rows)
      (joint.heads() > 0 || joint.has_gap(data, row) ? changing_ : complete).push_back(row);
    constant_ = expect_statistics(joint, data, complete, weights, false).cross;
  }

  Vector step(const Vector& from, bool refresh) {
    joint_.set_parameters(from);
    Expectations sums = expect_statistics(joint_, data_, changing_, weights_, refresh);
    sums.cross += constant_;
    if (refresh) factors_.clear();
    for (const Information& information : sums.information) {
      for (const Matrix& block : information) factors_.emplace_back(block);
    }
    Vector to = joint_.spec().parameters;
    int start = 0;
    for (const Cholesky& factor : factors_) {
      const Vector move = factor.solve(sums.gradient.segment(start, factor.size()));
      to.segment(start, factor.size()) += move / std::max(1.0, move.cwiseAbs().maxCoeff());
      start += factor.size();
    }
    const Frame none(joint_.set(), data_, Rows());
    for (int k = joint_.heads(); k < length(joint_.models()); ++k) {
      Model& model = *joint_.models()[k];
      model.fit({none, Rows(), nullptr, &sums.cross, static_cast<int>(std::lround(sums.cross(0, 0)))});
      to.segment(start, model.estimate().size()) = model.estimate();
      start += length(model.estimate());
    }
    joint_.set_parameters(to);
    return joint_.spec().parameters;
  }

 private:
  Joint& joint_;
  const Columns& data_;
  const double* weights_;
  Ints changing_;
  Matrix constant_;
  std::vector<Cholesky> factors_;
};

// Varadhan and Roland's squared extrapolation: two EM steps show how far to jump along their path.
bool iterate(Joint& joint, const Columns& data, Rows rows, const double* weights, double tolerance) {
  Maximiser maximiser(joint, data, rows, weights);
  Vector at = joint.spec().parameters;
  double longest = 4;
  for (int cycle = 0; cycle < kMostCycles; ++cycle) {
    const Vector once = maximiser.step(at, cycle % 8 == 0);
    const Vector move = once - at;
    // Thinned particles leave a little noise, so a head that does not settle soon, or has many rows, need
    // only come within a small part of a standard error.
    const bool costly = joint.heads() > 0 && (cycle >= 3 || rows.size() > kManyRows);
    const auto settled = [&](const Vector& change) {
      return change.cwiseAbs().maxCoeff() < tolerance * (costly ? 30 : 1);
    };
    if (settled(move)) return true;
    const Vector twice = maximiser.step(once, false);
    if (settled(twice - once)) return true;
    const Vector bend = twice - once - move;
    const double reach = std::clamp(move.norm() / (bend.norm() + 1e-300), 1.0, longest);
    const Vector jump = at + 2 * reach * move + reach * reach * bend;
    const bool near = (jump - twice).cwiseAbs().maxCoeff() < 2;
    const Vector landed = near ? maximiser.step(jump, false) : twice;
    if (near && settled(landed - jump)) return true;
    const bool good = near && (landed - jump).norm() < move.norm();
    longest = good ? std::max(longest, 2 * reach) : std::max(1.0, reach / 4);
    at = good ? landed : twice;
  }
  joint.set_parameters(at);
  return false;
}

// Without the priors, and without the gradient of the block.
Expectations sum_over(Joint& joint, const Columns& data, Rows rows, const double* weights, bool information) {
  const int width = joint.set().width();
  Expectations sums{Matrix::Zero(width, width), Vector::Zero(joint.spec().parameters.size()),
                    std::vector<Information>(information ? joint.heads() : 0)};
  Matrix hidden = sums.cross;
  const auto add = [&](Rows batch, int) {
    Particles particles = joint.condition(data, batch);
    for (int row = 0; row < batch.size(); ++row) {
      const double weight = weights == nullptr ? 1 : weights[batch[row]];
      for (int p = particles.first[row]; p < particles.first[row + 1]; ++p) particles.weights[p] *= weight;
      const Pattern& gaps = *particles.patterns[row];
      for (int a = 0; a < length(gaps.columns); ++a) {
        for (int b = 0; b < length(gaps.columns); ++b)
          hidden(gaps.columns[a], gaps.columns[b]) += weight * gaps.covariance(a, b);
      }
    }
    const Ints all = sequence(particles.frame.rows());
    add_cross_products(particles.frame.features, all, particles.weights.data(), sums.cross.data());
    for (int head = 0, start = 0; head < joint.heads(); ++head) {
      Vector gradient;
      Information part;
      const Branches branches = particles.branches(head);
      joint.models()[head]->log_likelihood({particles.frame, branches.first, branches.weights.data()},
                                           &gradient, information ? &part : nullptr);
      sums.gradient.segment(start, gradient.size()) += gradient;
      if (information) add_to(sums.information[head], part);
      start += length(gradient);
    }
  };
  for_batches(rows, add, joint.batch_size());
  mirror(sums.cross);
  sums.cross += hidden;
  return sums;
}

}  // namespace

Expectations expect_statistics(Joint& joint, const Columns& data, Rows rows, const double* weights,
                               bool information) {
  std::vector<Expectations> parts(joint.pieces(rows));
  joint.for_pieces(rows, [&](Joint& own, int piece, Rows some, int) {
    parts[piece] = sum_over(own, data, some, weights, information);
  });
  Expectations sums = std::move(parts[0]);
  for (int piece = 1; piece < length(parts); ++piece) {
    sums.cross += parts[piece].cross;
    sums.gradient += parts[piece].gradient;
    for (int head = 0; head < length(sums.information); ++head)
      add_to(sums.information[head], parts[piece].information[head]);
  }

  for (int k = 0, start = 0; k < length(joint.models()) && rows.size() > 0; ++k) {
    const Model& model = *joint.models()[k];
    Vector own = sums.gradient.segment(start, model.parameters().size());
    if (k < joint.heads()) {
      model.log_prior(&own, information ? &sums.information[k] : nullptr);
    } else {
      const Vector whitener = joint.whitener().row(k - joint.heads());
      const Vector with_residual = product(sums.cross, whitener);
      own << gather(with_residual.data(), model.spec().columns) * std::sqrt(model.precision()),
          whitener.dot(with_residual) - sums.cross(0, 0);
    }
    sums.gradient.segment(start, own.size()) = own;
    start += length(own);
  }
  return sums;
}

Vector first_estimate(Joint& joint, const Columns& data, Rows rows, const double* weights) {
  const Frame frame(joint.set(), data, rows);
  const Array row_weights = weights == nullptr ? Array::Ones(rows.size()) : gather(weights, rows);
  const Matrix total = cross_product(frame.features, sequence(rows.size()), row_weights.data());
  Ints open_indicators;
  for (int column = 1; column < joint.set().size(); ++column) {
    const auto has_gaps = [&](int variable) {
      return ArrayView(frame.values(variable), frame.rows()).hasNaN();
    };
    const Ints& used = joint.set().variables_of(column);
    if (joint.set()[column].two_valued && std::any_of(used.begin(), used.end(), has_gaps))
      open_indicators.push_back(column);
  }
  Doubles estimate;
  for (Cloned<Model>& model : joint.models()) {
    Ints observed;
    Ints missing;
    for (int i = 0; i < rows.size(); ++i)
      (std::isnan(frame.values(model->spec().variable)[i]) ? missing : observed).push_back(i);
    if (observed.empty()) throw Failure("too_few", model->spec().variable);
    Matrix cross = total - cross_product(frame.features, missing, row_weights.data());
    // The gaps of an indicator stand at its mean, and would give a level that is never seen here a wild
    // start.
    for (const int column : open_indicators) cross(column, column) += 1;
    model->fit({frame, observed, row_weights.data(), &cross, static_cast<int>(std::lround(cross(0, 0)))});
    estimate.insert(estimate.end(), model->estimate().data(),
                    model->estimate().data() + model->estimate().size());
  }
  return ArrayView(estimate.data(), length(estimate));
}

bool fit_joint(Joint& joint, const Columns& data, Rows rows, const double* weights) {
  joint.set_parameters(first_estimate(joint, data, rows, weights));
  if (std::none_of(rows.begin(), rows.end(), [&](int row) { return joint.has_gap(data, row); })) return true;
  return iterate(joint, data, rows, weights, joint.heads() == 0 ? 1e-8 : 1e-3 / std::sqrt(rows.size()));
}

}  // namespace congenial
