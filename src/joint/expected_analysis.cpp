// With u a row's score in the analysis and s its score in the joint model, its influence on the estimates is
// A^-1 (u + D I^-1 s). A and I are the two informations, and D is the derivative of the analysis's total
// score in the joint model's parameters. I and D are found by differences, on a subset of the rows if they
// are many.

#include "joint/expected_analysis.h"

#include "joint/integrate.h"
#include "linalg/dense.h"
#include "parallel/tasks.h"

namespace congenial {
namespace {

// The analysis's frame for some rows of the data, with expectations in place of what is missing.
class ExpectedFrame {
 public:
  ExpectedFrame(const AnalysisModel& model, Ints rows)
      : frame(model.set, model.problem.columns, rows),
        all(sequence(length(rows))),
        model_(model),
        rows_(std::move(rows)) {
    for (int column = 1; column < model.set.size(); ++column) {
      if (model.problem.is_complete(model.set[column].node)) continue;
      columns_.push_back(column);
      nodes_.push_back(model.set[column].node);
    }
  }

  // Those of a group's rows that are in this frame.
  Ints among(const Ints& group) const {
    Ints shared;
    std::set_intersection(group.begin(), group.end(), rows_.begin(), rows_.end(), std::back_inserter(shared));
    return shared;
  }

  void fill(Joint& joint, const Ints& rows) {
    const Problem& problem = model_.problem;
    Ints open;
    std::copy_if(rows.begin(), rows.end(), std::back_inserter(open),
                 [&](int row) { return joint.has_gap(problem.columns, row); });
    Table expected(length(open), length(nodes_));
    expect_nodes(joint, problem.columns, open, nodes_, problem.constraints, expected);
    if (!expected.allFinite()) throw Failure("analysis_domain");
    const double farthest = 100 + 3 * std::sqrt(problem.rows);  // no observed value is a root of n out
    for (int i = 0, place = 0; i < length(open); ++i) {
      while (rows_[place] != open[i]) ++place;
      for (int k = 0; k < length(columns_); ++k) {
        const Transform& transform = model_.set[columns_[k]].transform;
        const double value = (expected(i, k) - transform.centre) / transform.scale;
        if (std::abs(value) > farthest) throw Failure("unbounded", problem.program.uses(nodes_[k]).back());
        frame.features(place, columns_[k]) = value;
      }
    }
  }

  void fill(const std::vector<JointGroup>& groups) {
    for (const JointGroup& group : groups) {
      Joint joint(model_.problem.program, group.spec);
      fill(joint, among(group.rows));
    }
  }

  Sample sample() const { return model_.sample(frame, all); }

  Frame frame;
  Ints all;

 private:
  const AnalysisModel& model_;
  Ints rows_;
  Ints columns_;
  Ints nodes_;
};

Vector total_score(const Factors& factors, const Sample& sample) {
  const auto size = factors[0]->regression().parameters().size();
  Vector total(size * length(factors));
  for (int k = 0; k < length(factors); ++k) {
    Vector gradient;
    factors[k]->regression().log_likelihood(sample, &gradient, nullptr);
    total.segment(k * size, size) = gradient;
  }
  return total;
}

// Each row's expected score in the joint model, given what is observed.
Matrix joint_scores(Joint& joint, const Columns& data, Rows rows) {
  const Particles particles = joint.condition(data, rows);
  const Ints all = sequence(particles.frame.rows());
  const Matrix& whitener = joint.whitener();
  Matrix result = Matrix::Zero(rows.size(), joint.spec().parameters.size());
  for (int k = 0, start = 0; k < length(joint.models()); ++k) {
    const Model& model = *joint.models()[k];
    const int size = length(model.parameters());
    const Matrix own = k < joint.heads() ? model.scores({particles.frame, all}) : Matrix();
    const double reciprocal = k < joint.heads() ? 0 : std::sqrt(model.precision());
    for (int row = 0; row < rows.size(); ++row) {
      auto score = result.row(row).segment(start, size);
      if (k < joint.heads()) {
        for (int p = particles.first[row]; p < particles.first[row + 1]; ++p)
          score += particles.weights[p] * own.row(p);
        continue;
      }
      // E[residual * features], from their means and from the covariance of the gaps.
      const auto white = whitener.row(k - joint.heads());
      Eigen::RowVectorXd with_residual = Eigen::RowVectorXd::Zero(white.size());
      for (int p = particles.first[row]; p < particles.first[row + 1]; ++p) {
        with_residual += particles.weights[p] * white.dot(particles.frame.features.row(p)) *
                         particles.frame.features.row(p);
      }
      const Pattern& gaps = *particles.patterns[row];
      for (int a = 0; a < length(gaps.columns); ++a) {
        for (int b = 0; b < length(gaps.columns); ++b)
          with_residual[gaps.columns[a]] += gaps.covariance(a, b) * white[gaps.columns[b]];
      }
      for (int j = 0; j + 1 < size; ++j) score[j] = reciprocal * with_residual[model.spec().columns[j]];
      score[size - 1] = white.dot(with_residual) - 1;
    }
    start += size;
  }
  return result;
}

// A step for each parameter, small beside the spread that it governs. A design with steps in it is
// integrated on a grid, and needs a longer one.
Vector difference_steps(Joint& joint, bool rough) {
  Vector steps = Vector::Constant(joint.spec().parameters.size(), rough ? 0.03 : 1e-4);
  for (int k = 0, start = 0; k < length(joint.models()); ++k) {
    const Model& model = *joint.models()[k];
    if (k >= joint.heads()) steps.segment(start, model.predictors()) /= std::sqrt(model.precision());
    start += length(model.parameters());
  }
  return steps;
}

bool has_steps(const Problem& problem) {
  for (const int number : problem.program.route(problem.analysis.curves)) {
    if (number < problem.program.variables() || problem.is_complete(number)) continue;
    const std::string& name = problem.program.node(number).name;
    for (const char* rough :
         {"interval", "<", ">", "<=", ">=", "call", "floor", "ceiling", "round", "trunc", "sign"}) {
      if (name == rough) return true;
    }
  }
  return false;
}

// Each parameter costs a pass over the completions of these rows.
int affordable_rows(const Problem& problem, const JointGroup& group) {
  constexpr double kBudget = 3e6;
  Joint joint(problem.program, group.spec);
  const Ints trial = thin(group.rows, joint.batch_size());
  const double completions =
      static_cast<double>(joint.condition(problem.columns, trial).frame.rows()) / length(trial);
  const int count = length(group.spec.parameters);
  return std::max({2000, 5 * count, static_cast<int>(std::min(50000.0, kBudget / (count * completions)))});
}

// I^-1 D', one row for each of the joint model's parameters.
Matrix sensitivity(const AnalysisModel& model, const Factors& fitted, const std::vector<JointGroup>& groups,
                   const JointGroup& group, int threads) {
  const Problem& problem = model.problem;
  const Vector& at = group.spec.parameters;
  const int count = length(at);
  struct Worker {
    Worker(const AnalysisModel& analysis, const JointSpec& spec, const Ints& rows)
        : expected(analysis, rows), joint(analysis.problem.program, spec), factors(analysis.make()) {}
    ExpectedFrame expected;
    Joint joint;
    Factors factors;
  };
  const Ints subset = thin(sequence(problem.rows), affordable_rows(problem, group) * length(groups));
  std::vector<std::optional<Worker>> workers(threads);
  Ints rows;
  const auto start = [&](int thread) -> Worker& {
    if (workers[thread]) return *workers[thread];
    Worker& worker = workers[thread].emplace(model, group.spec, subset);
    worker.expected.fill(groups);
    if (worker.joint.heads() > 0) first_estimate(worker.joint, problem.columns, group.rows, nullptr);
    for (int k = 0; k < length(fitted); ++k) {
      if (problem.analysis.cause != kNone)
        worker.factors[k]->fit(worker.expected.sample());  // makes the risk sets
      worker.factors[k]->regression().set_parameters(fitted[k]->regression().estimate());
    }
    return worker;
  };
  const auto evaluate = [&](Worker& worker, const Vector& parameters) {
    worker.joint.set_parameters(parameters);
    worker.expected.fill(worker.joint, rows);
    return std::make_pair(expect_statistics(worker.joint, problem.columns, rows, nullptr, false).gradient,
                          total_score(worker.factors, worker.expected.sample()));
  };
  rows = start(0).expected.among(group.rows);
  const auto base = evaluate(start(0), at);
  const Vector steps = difference_steps(start(0).joint, has_steps(problem));

  // Both are in units of the steps, which keeps the information well scaled.
  Matrix information(count, count);
  Matrix derivative(count, base.second.size());
  run_tasks(count, threads, [&](int j, int thread) {
    const auto moved = evaluate(start(thread), at + steps[j] * Vector::Unit(count, j));
    information.row(j) = (base.first - moved.first).cwiseProduct(steps);
    derivative.row(j) = moved.second - base.second;
  });
  const Cholesky factor((information + information.transpose()) / 2, 1e-7);
  for (int k = 0; k < derivative.cols(); ++k)
    derivative.col(k) = factor.solve(derivative.col(k)).cwiseProduct(steps);
  return derivative;
}

}  // namespace

AnalysisResult analyse_expected(const AnalysisModel& model, const std::vector<JointGroup>& groups,
                                const AnalysisSettings& settings) {
  const Problem& problem = model.problem;
  ExpectedFrame expected(model, sequence(problem.rows));
  expected.fill(groups);
  const Sample sample = expected.sample();
  Factors factors = model.make(settings.slopes);
  for (Cloned<Factor>& factor : factors) factor->fit(sample);
  if (!settings.robust)
    return finish_analysis(model, factors, sample, model.covariance(factors), settings.hazards);

  Matrix scores = model.scores(factors, sample);
  for (const JointGroup& group : groups) {
    const Matrix weights = sensitivity(model, factors, groups, group, settings.threads);
    Joint joint(problem.program, group.spec);
    const auto correct = [&](Rows batch, int) {
      const Matrix correction = product(joint_scores(joint, problem.columns, batch), weights);
      for (int i = 0; i < batch.size(); ++i) scores.row(batch[i]) += correction.row(i);
    };
    for_batches(group.rows, correct, joint.batch_size());
  }
  return finish_analysis(model, factors, sample, model.robust_covariance(factors, scores, settings.clusters),
                         settings.hazards);
}

}  // namespace congenial
