// With u a row's score in the analysis and s its score in the joint model, its influence on the estimates is
// A^-1 (u + D I^-1 s). A and I are the two informations, and D is the derivative of the analysis's total
// score in the joint model's parameters. I and D are taken on a subset of the rows if they are many.

#include "joint/expected_analysis.h"

#include "joint/information.h"
#include "joint/integrate.h"
#include "linalg/dense.h"
#include "linalg/kernels.h"
#include "parallel/tasks.h"

namespace congenial {
namespace {

// The analysis's frame for some rows of the data, with expectations in place of what is missing.
struct ExpectedFrame {
  ExpectedFrame(const AnalysisModel& analysis, const std::vector<JointGroup>& groups, int threads)
      : model(analysis),
        rows(sequence(model.problem.rows)),
        all(rows),
        frame(model.set, model.problem.columns, rows) {
    for (int column = 1; column < model.set.size(); ++column) {
      if (model.problem.is_complete(model.set[column].node)) continue;
      columns.push_back(column);
      nodes.push_back(model.set[column].node);
    }
    for (const JointGroup& group : groups) fill(group, threads);
  }

  // Some rows of a frame that has them all.
  ExpectedFrame(const ExpectedFrame& whole, Ints some)
      : model(whole.model),
        rows(std::move(some)),
        all(sequence(length(rows))),
        frame(whole.frame, rows),
        columns(whole.columns),
        nodes(whole.nodes) {}

  // Those of a group's rows that are in this frame.
  Ints among(const Ints& group) const {
    Ints shared;
    std::set_intersection(group.begin(), group.end(), rows.begin(), rows.end(), std::back_inserter(shared));
    return shared;
  }

  int place_of(int row) const {
    return static_cast<int>(std::lower_bound(rows.begin(), rows.end(), row) - rows.begin());
  }
  Sample sample() const { return model.sample(frame, all); }

  const AnalysisModel& model;
  Ints rows;  // of the data
  Ints all;
  Frame frame;
  Ints columns;  // those that have gaps
  Ints nodes;

 private:
  void fill(const JointGroup& group, int threads) {
    const Problem& problem = model.problem;
    Joint joint(problem.program, group.spec, threads);
    Ints open;
    std::copy_if(group.rows.begin(), group.rows.end(), std::back_inserter(open),
                 [&](int row) { return joint.has_gap(problem.columns, row); });
    Table expected(length(open), length(nodes));
    expect_nodes(joint, problem.columns, open, nodes, problem.constraints, expected);
    if (!expected.allFinite()) throw Failure("analysis_domain");
    const double farthest = 100 + 3 * std::sqrt(problem.rows);  // no observed value is a root of n out
    for (int i = 0; i < length(open); ++i) {
      for (int k = 0; k < length(columns); ++k) {
        const Transform& transform = model.set[columns[k]].transform;
        const double value = (expected(i, k) - transform.centre) / transform.scale;
        if (std::abs(value) > farthest) throw Failure("unbounded", problem.program.uses(nodes[k]).back());
        frame.features(open[i], columns[k]) = value;
      }
    }
  }
};

// How each row's score in the analysis changes with each of its expected columns.
class ScoreSlopes {
 public:
  // Rows are moved up or down at random, which leaves the means of a Cox model's risk sets where they are.
  ScoreSlopes(const AnalysisModel& model, const Factors& factors, ExpectedFrame& expected)
      : columns_(expected.all.size()), slopes_(expected.all.size()) {
    for (int k = 0; k < length(expected.columns); ++k) {
      const int column = expected.columns[k];
      double steepest = 0;
      for (const Cloned<Factor>& factor : factors)
        steepest = std::max(steepest, std::abs(factor->regression().coefficients()(0, column)));
      const Ints known = model.problem.observed_rows(model.set.variables_of(column), expected.rows);
      auto feature = expected.frame.features.col(column);
      const Vector present = feature;
      Vector moves = Vector::Zero(present.size());
      for (const int i : expected.all) {
        if (!std::binary_search(known.begin(), known.end(), expected.rows[i]))
          moves[i] = (scramble(scramble(k) + i) % 2 == 0 ? 0.01 : -0.01) / (1 + steepest);
      }
      feature = present + moves;
      Matrix change = model.scores(factors, expected.sample());
      feature = present - moves;
      change -= model.scores(factors, expected.sample());
      moves = (present + moves) - feature;  // as rounded
      feature = present;
      for (const int i : expected.all) {
        if (moves[i] == 0) continue;
        const Vector slope = change.row(i) / (moves[i] * model.set[column].transform.scale);
        columns_[i].push_back(k);
        slopes_[i].insert(slopes_[i].end(), slope.data(), slope.data() + slope.size());
      }
      checkpoint();
    }
  }

  // A row's columns that have gaps, and for one after another the slopes of all scores, in the units of the
  // data.
  const Ints& columns(int row) const { return columns_[row]; }
  const Doubles& slopes(int row) const { return slopes_[row]; }

 private:
  std::vector<Ints> columns_;
  std::vector<Doubles> slopes_;
};

// D'. An expected column changes with a parameter by its covariance with that parameter's score.
Matrix score_derivative(Joint& joint, const Problem& problem, const ExpectedFrame& expected,
                        const ScoreSlopes& slopes, const Ints& rows, int estimates) {
  const int count = length(joint.spec().parameters);
  Ints open;
  Ints places;
  for (const int row : rows) {
    const int place = expected.place_of(row);
    if (slopes.columns(place).empty()) continue;
    open.push_back(row);
    places.push_back(place);
  }
  Joint complete(problem.program, joint.spec());
  Matrix derivative = Matrix::Zero(estimates, padded(count));
  const auto add = [&](int start, const Points& points, const Table& values) {
    const Ints all = sequence(length(points.weights));
    const Matrix scores = joint_scores(complete, points.columns, all);
    Doubles by_column;
    int cells = 0;
    for (int row = 0; row + 1 < length(points.first); ++row)
      cells += length(slopes.columns(places[start + row]));
    Matrix covariances = Matrix::Zero(cells, padded(count));
    for (int row = 0, cell = 0; row + 1 < length(points.first); ++row) {
      const Rows own = Rows(all).slice(points.first[row], points.first[row + 1] - points.first[row]);
      const Array weights = gather(points.weights.data(), own);
      const int place = places[start + row];
      for (const int k : slopes.columns(place)) {
        const Array x = gather(values.col(k).data(), own);
        const Array centred = weights * (x - (weights * x).sum());
        if (centred.allFinite()) add_weighted_rows(scores, own, centred.data(), &covariances(cell, 0));
        ++cell;
      }
      by_column.insert(by_column.end(), slopes.slopes(place).begin(), slopes.slopes(place).end());
    }
    derivative +=
        product(Eigen::Map<const Matrix>(by_column.data(), cells, estimates).transpose(), covariances);
  };
  visit_completions(joint, problem.columns, open, expected.nodes, problem.constraints, add);
  return derivative.leftCols(count).transpose();
}

int affordable_rows(Joint& joint, const Problem& problem, Rows rows) {
  constexpr double kBudget = 5e6;  // scores of completions
  const Ints trial = thin(rows, joint.batch_size());
  const double completions =
      static_cast<double>(joint.condition(problem.columns, trial).frame.rows()) / length(trial);
  const int count = length(joint.spec().parameters);
  return std::max({2000, 5 * count, static_cast<int>(std::min(50000.0, kBudget / (count * completions)))});
}

// I^-1 D', one row for each of the joint model's parameters.
Matrix sensitivity(const AnalysisModel& model, const Factors& fitted, const ExpectedFrame& whole,
                   const JointGroup& group, int groups) {
  const Problem& problem = model.problem;
  Joint joint(problem.program, group.spec);
  ExpectedFrame expected(whole, thin(whole.all, affordable_rows(joint, problem, group.rows) * groups));
  Factors factors = model.make();
  int estimates = 0;
  for (int k = 0; k < length(fitted); ++k) {
    if (problem.analysis.cause != kNone) factors[k]->fit(expected.sample());  // makes the risk sets
    factors[k]->regression().set_parameters(fitted[k]->regression().estimate());
    estimates += length(fitted[k]->regression().estimate());
  }
  if (joint.heads() > 0) first_estimate(joint, problem.columns, group.rows, nullptr);  // sets the priors
  joint.set_parameters(group.spec.parameters);
  const Ints rows = expected.among(group.rows);
  const ScoreSlopes slopes(model, factors, expected);
  return divide_by_information(joint, problem.columns, rows,
                               score_derivative(joint, problem, expected, slopes, rows, estimates));
}

// A row with the leverage h keeps only 1 - h of its variance in its residual, and the only row of a level
// keeps none, so a sandwich would be too small. The model's own covariance makes that up, in the directions
// of such rows.
Matrix lost_to_leverage(const AnalysisModel& model, const Factors& factors, const Sample& sample) {
  const Matrix& features = sample.frame.features;
  const Ints& columns = model.spec.columns;
  const int p = length(columns);
  const Matrix inverse = Cholesky(cross_product(features, sample.rows), columns).inverse();
  Matrix by_feature = Matrix::Zero(features.cols(), features.cols());
  for (int i = 0; i < p; ++i) {
    for (int j = 0; j < p; ++j) by_feature(columns[i], columns[j]) += inverse(i, j);
  }
  Array weights(features.rows());
  Ints high;
  for_batches(sample.rows, [&](Rows batch, int start) {
    const Matrix part = features.middleRows(start, batch.size());
    const Array leverage = product(part, by_feature).cwiseProduct(part).rowwise().sum();
    weights.segment(start, batch.size()) = leverage.max(0).min(1).sqrt();
    for (int i = 0; i < batch.size(); ++i) {
      if (leverage[i] > std::min(0.4, 3.0 * p / sample.size)) high.push_back(batch[i]);
    }
  });
  Matrix share = Matrix::Zero(factors[0]->regression().parameters().size(),
                              factors[0]->regression().parameters().size());
  share.topLeftCorner(p, p) =
      product(inverse, submatrix(cross_product(features, high, weights.data()), columns));
  return sandwich(block_diagonal(std::vector(factors.size(), share)), model.covariance(factors));
}

}  // namespace

AnalysisResult analyse_expected(const AnalysisModel& model, const std::vector<JointGroup>& groups,
                                const AnalysisSettings& settings) {
  const Problem& problem = model.problem;
  const ExpectedFrame expected(model, groups, settings.threads);
  const Sample sample = expected.sample();
  Factors factors = model.make(settings.slopes);
  for (Cloned<Factor>& factor : factors) factor->fit(sample);
  if (!settings.robust)
    return finish_analysis(model, factors, sample, model.covariance(factors), settings.hazards);

  Matrix scores = model.scores(factors, sample);
  for (const JointGroup& group : groups) {
    const Matrix weights = sensitivity(model, factors, expected, group, length(groups));
    Joint joint(problem.program, group.spec, settings.threads);
    joint.for_pieces(group.rows, [&](Joint& own, int, Rows some, int) {
      const auto correct = [&](Rows batch, int) {
        const Matrix correction = product(joint_scores(own, problem.columns, batch), weights);
        for (int i = 0; i < batch.size(); ++i) scores.row(batch[i]) += correction.row(i);
      };
      for_batches(some, correct, own.batch_size());
    });
  }
  const Matrix covariance =
      model.robust_covariance(factors, scores, settings.clusters) + lost_to_leverage(model, factors, sample);
  return finish_analysis(model, factors, sample, covariance, settings.hazards);
}

}  // namespace congenial
