// Louis's identity: the observed information is that of the completed data, less the variance of the score
// given what is observed. That variance has a part between a row's particles, and a part within each from the
// normal block.

#include "joint/information.h"

#include "linalg/dense.h"
#include "linalg/kernels.h"
#include "parallel/tasks.h"

namespace congenial {
namespace {

// With r the whitened residual of a model of the block, its scores are r f / sigma for each predictor f, and
// r^2 - 1.
Matrix particle_scores(Joint& joint, const Particles& particles) {
  const Matrix& features = particles.frame.features;
  const Ints all = sequence(particles.frame.rows());
  Matrix result = Matrix::Zero(features.rows(), padded(length(joint.spec().parameters)));
  Array residual(features.rows());
  Vector hidden = Vector::Zero(features.cols());  // the covariance of r with each feature
  for (int k = 0, start = 0; k < length(joint.models()); start += length(joint.models()[k++]->parameters())) {
    const Model& model = *joint.models()[k];
    if (k < joint.heads()) {
      result.middleCols(start, model.parameters().size()) = model.scores({particles.frame, all});
      continue;
    }
    const Ints& columns = model.spec().columns;
    const double* white = joint.whitener().row(k - joint.heads()).data();
    const double reciprocal = std::sqrt(model.precision());
    row_dots(features, all, white, length(hidden), residual.data());
    for (int row = 0; row < particles.rows(); ++row) {
      const Pattern& gaps = *particles.patterns[row];
      double variance = 0;
      for (int a = 0; a < length(gaps.columns); ++a) {
        for (int b = 0; b < length(gaps.columns); ++b)
          hidden[gaps.columns[a]] += gaps.covariance(a, b) * white[gaps.columns[b]];
        variance += hidden[gaps.columns[a]] * white[gaps.columns[a]];
      }
      for (int p = particles.first[row]; p < particles.first[row + 1]; ++p) {
        double* score = &result(p, start);
        for (const int column : columns)
          *score++ = reciprocal * (residual[p] * features(p, column) + hidden[column]);
        *score = residual[p] * residual[p] + variance - 1;
      }
      for (const int column : gaps.columns) hidden[column] = 0;
    }
  }
  return result;
}

Matrix by_row(const Particles& particles, Matrix scores) {
  if (scores.rows() == particles.rows()) return scores;
  Matrix result = Matrix::Zero(particles.rows(), scores.cols());
  for (int row = 0; row < particles.rows(); ++row) {
    for (int p = particles.first[row]; p < particles.first[row + 1]; ++p)
      result.row(row) += particles.weights[p] * scores.row(p);
  }
  return result;
}

Matrix complete_information(Joint& joint, const Columns& data, Rows rows) {
  const Expectations sums = expect_statistics(joint, data, rows, nullptr, true);
  Information blocks;
  for (const Information& head : sums.information) blocks.insert(blocks.end(), head.begin(), head.end());
  for (int k = joint.heads(); k < length(joint.models()); ++k) {
    const Model& model = *joint.models()[k];
    const Vector white = joint.whitener().row(k - joint.heads());
    const Vector with_residual = product(sums.cross, white);
    const Vector edge = 2 * std::sqrt(model.precision()) * gather(with_residual.data(), model.spec().columns);
    blocks.emplace_back(length(edge) + 1, length(edge) + 1)
        << model.precision() * submatrix(sums.cross, model.spec().columns),
        edge, edge.transpose(), 2 * white.dot(with_residual);
  }
  return block_diagonal(blocks);
}

// A score of the block is quadratic in the features f, so its slope in the gap a is Q_a f. With S the
// covariance of the gaps and m the mean of f, the scores then have the variance  sum_ab Q_a S_ab (m m' + S /
// 2) Q_b'.
class BlockVariance {
 public:
  explicit BlockVariance(const Joint& joint)
      : members_(length(joint.spec().block)), width_(joint.set().width()), sums_(pair(members_, 0)) {}

  void add(const Particles& particles) {
    std::vector<std::pair<Ints, Doubles>> terms(sums_.size());
    for (int row = 0; row < particles.rows(); ++row) {
      const Pattern& gaps = *particles.patterns[row];
      const int count = length(gaps.members);
      for (int a = 0; a < count; ++a) {
        for (int b = 0; b <= a; ++b) {
          const int both = pair(gaps.members[a], gaps.members[b]);
          for (int p = particles.first[row]; p < particles.first[row + 1]; ++p) {
            terms[both].first.push_back(p);
            terms[both].second.push_back(particles.weights[p] * gaps.covariance(a, b));
          }
          Matrix& sum = sums_[both];
          if (sum.size() == 0) sum.setZero(width_, width_);
          for (int c = 0; c < count; ++c) {
            for (int d = 0; d < count; ++d)
              sum(gaps.columns[c], gaps.columns[d]) += 0.5 * gaps.covariance(a, b) * gaps.covariance(c, d);
          }
        }
      }
    }
    for (int both = 0; both < length(sums_); ++both)
      add_cross_products(particles.frame.features, terms[both].first, terms[both].second.data(),
                         sums_[both].data());
  }

  Matrix total(Joint& joint) {
    Matrix middle = Matrix::Zero(place(members_), place(members_));
    for (int a = 0; a < members_; ++a) {
      for (int b = 0; b <= a; ++b) {
        Matrix sum = std::move(sums_[pair(a, b)]);
        if (sum.size() == 0) continue;
        mirror(sum);
        middle.block(place(a), place(b), width_, width_) = sum;
        middle.block(place(b), place(a), width_, width_) = sum;
      }
    }
    return sandwich(slopes(joint), middle);
  }

 private:
  static int pair(int a, int b) { return a < b ? pair(b, a) : a * (a + 1) / 2 + b; }
  int place(int member) const { return member * width_; }

  // The Q_a, side by side. A score is (white'f) (other'f).
  Matrix slopes(Joint& joint) const {
    Matrix result = Matrix::Zero(joint.spec().parameters.size(), place(members_));
    for (int k = 0, j = 0; k < length(joint.models()); ++k) {
      const Model& model = *joint.models()[k];
      if (k < joint.heads()) j += length(model.parameters());
      for (int own = 0; k >= joint.heads() && own <= model.predictors(); ++own, ++j) {
        const Vector white = joint.whitener().row(k - joint.heads());
        const Vector other = own == model.predictors() ? white
                                                       : std::sqrt(model.precision()) *
                                                             Vector::Unit(width_, model.spec().columns[own]);
        for (int a = 0; a < members_; ++a) {
          const int gap = joint.spec().block[a].response_feature;
          result.row(j).segment(place(a), width_) = white[gap] * other + other[gap] * white;
        }
      }
    }
    return result;
  }

  int members_;
  int width_;
  std::vector<Matrix> sums_;  // for each pair of members; empty unless they are missing together
};

}  // namespace

Matrix joint_scores(Joint& joint, const Columns& data, Rows rows) {
  const Particles particles = joint.condition(data, rows);
  return by_row(particles, particle_scores(joint, particles));
}

Matrix divide_by_information(Joint& joint, const Columns& data, Rows rows, Matrix right) {
  const int count = length(joint.spec().parameters);
  Matrix between = Matrix::Zero(padded(count), padded(count));
  BlockVariance within(joint);
  const auto add = [&](Rows batch, int) {
    const Particles particles = joint.condition(data, batch);
    within.add(particles);
    if (particles.frame.rows() == batch.size()) return;
    Matrix scores = particle_scores(joint, particles);
    const Matrix means = by_row(particles, scores);
    Ints branched;
    for (int row = 0; row < batch.size(); ++row) {
      if (particles.first[row + 1] - particles.first[row] == 1) continue;
      for (int p = particles.first[row]; p < particles.first[row + 1]; ++p) {
        scores.row(p) = std::sqrt(particles.weights[p]) * (scores.row(p) - means.row(row));
        branched.push_back(p);
      }
    }
    for_batches(branched, [&](Rows some, int) { add_cross_products(scores, some, nullptr, between.data()); });
  };
  for_batches(rows, add, joint.batch_size());
  mirror(between);

  Matrix information = complete_information(joint, data, rows);
  const Vector unit = (information.diagonal().array().abs() + 1e-8).rsqrt();
  information -= between.topLeftCorner(count, count) + within.total(joint);
  const Cholesky factor(unit.asDiagonal() * information * unit.asDiagonal(), 1e-7);
  for (int k = 0; k < right.cols(); ++k) {
    checkpoint();
    right.col(k) = factor.solve(right.col(k).cwiseProduct(unit)).cwiseProduct(unit);
  }
  return right;
}

}  // namespace congenial
