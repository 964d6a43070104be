#include "outcomes/analysis.h"

#include "linalg/dense.h"
#include "outcomes/redundant.h"
#include "parallel/tasks.h"

namespace congenial {

Unscaling::Unscaling(const Regression& model, const FeatureSet& set)
    : matrix(Matrix::Identity(model.parameters().size(), model.parameters().size())),
      shift(Vector::Zero(matrix.rows())) {
  const ModelSpec& spec = model.spec();
  const int p = model.predictors();
  const bool intercept = p > 0 && spec.columns[0] == 0;
  for (int k = 0; k < model.indices(); ++k) {
    for (int j = intercept ? 1 : 0; j < p; ++j) {
      const Transform& transform = set[spec.columns[j]].transform;
      matrix(k * p + j, k * p + j) = 1 / transform.scale;
      if (intercept) matrix(model.start_of(k), k * p + j) = -transform.centre / transform.scale;
    }
  }
  if (!is_continuous(spec.form)) return;
  matrix.topRows(p) *= spec.form.transform.scale;
  if (intercept) shift[0] = spec.form.transform.centre;
  shift[model.start_of(spec.form.spread ? 1 : model.indices())] = std::log(spec.form.transform.scale);
}

Estimates in_data_units(const std::vector<const Regression*>& models, const FeatureSet& set,
                        const Matrix& covariance) {
  Estimates result;
  result.values.resize(covariance.rows());
  Matrix unscale = Matrix::Zero(covariance.rows(), covariance.rows());
  int start = 0;
  for (const Regression* model : models) {
    const Unscaling own(*model, set);
    const int size = length(own.shift);
    unscale.block(start, start, size, size) = own.matrix;
    result.values.segment(start, size) = product(own.matrix, model->estimate()) + own.shift;
    for (int j = 0; j < length(model->aliased()); ++j) {
      if (model->aliased()[j]) result.values[start + j] = kNaN;
    }
    result.log_likelihood += model->maximum();
    result.converged = result.converged && model->converged();
    start += size;
  }
  result.covariance = sandwich(unscale, covariance);
  return result;
}

AnalysisModel::AnalysisModel(const Problem& the_problem)
    : problem(the_problem), set(problem.program), spec(outcome_spec(problem, set)) {
  spec.prior = false;
  spec.exact = true;
  Ints columns = spec.columns;
  if (problem.analysis.cause != kNone)
    columns.insert(columns.begin(), 0);  // the baseline hazard takes up a constant
  for (const int column : redundant_columns(problem, set, columns)) set.silence(column);
}

Factors AnalysisModel::make(const Vector* slopes) const {
  if (slopes == nullptr) return make_outcome(problem, spec);
  const bool has_baseline = problem.analysis.cause != kNone;
  const int count = length(problem.analysis.design);
  Factors factors;
  for (int cause = 0; cause < problem.analysis.causes; ++cause) {
    ModelSpec fixed = spec;
    fixed.use(set, has_baseline ? Ints() : Ints{0});
    fixed.offset = Vector::Zero(set.width());
    fixed.offset.head(spec.offset.size()) = spec.offset;
    for (int j = 0; j < count; ++j) {
      const int column = spec.columns[length(spec.columns) - count + j];
      const double scale = set[column].transform.scale;
      if (scale < kInfinity) fixed.offset[column] += (*slopes)[cause * count + j] * scale;
    }
    factors.push_back(std::move(make_outcome(problem, fixed)[cause]));
  }
  return factors;
}

Sample AnalysisModel::sample(const Frame& frame, Rows rows, const Matrix* cross) const {
  const double* weights = frame.values(problem.analysis.weights);
  const auto counted = weights == nullptr ? rows.size() : (gather(weights, rows) > 0).count();
  return {frame, rows, weights, cross, static_cast<int>(counted)};
}

Matrix AnalysisModel::scores(const Factors& factors, const Sample& sample) const {
  const auto size = factors[0]->regression().parameters().size();
  Matrix result(sample.rows.size(), size * length(factors));
  for (int k = 0; k < length(factors); ++k)
    result.middleCols(k * size, size) = factors[k]->regression().scores(sample);
  if (sample.weights != nullptr) result.array().colwise() *= gather(sample.weights, sample.rows);
  return result;
}

Matrix AnalysisModel::covariance(const Factors& factors) const {
  std::vector<Matrix> blocks;
  for (const Cloned<Factor>& factor : factors) blocks.push_back(factor->regression().covariance());
  return block_diagonal(blocks);
}

Matrix AnalysisModel::robust_covariance(const Factors& factors, const Matrix& scores,
                                        const double* clusters) const {
  if (clusters == nullptr) return sandwich(covariance(factors), cross_product(scores));
  Matrix sums = Matrix::Zero(static_cast<int>(ArrayView(clusters, scores.rows()).maxCoeff()), scores.cols());
  for (int i = 0; i < scores.rows(); ++i) sums.row(static_cast<int>(clusters[i]) - 1) += scores.row(i);
  return sandwich(covariance(factors), cross_product(sums));
}

Estimates AnalysisModel::estimates(const Factors& factors, const Matrix& covariance) const {
  std::vector<const Regression*> models;
  for (const Cloned<Factor>& factor : factors) models.push_back(&factor->regression());
  Estimates result = in_data_units(models, set, covariance);
  // An estimate that is heading for infinity has next to no information left.
  constexpr double kHuge = 1e8;
  if (!is_least_squares(spec.form)) {
    for (const Regression* model : models) {
      const Array variances = model->covariance().diagonal();
      if ((variances.head(model->predictors()) > kHuge).any()) result.converged = false;
    }
  }
  return result;
}

AnalysisResult finish_analysis(const AnalysisModel& model, const Factors& factors, const Sample& sample,
                               const Matrix& covariance, bool hazards) {
  AnalysisResult result{model.estimates(factors, covariance), {}};
  for (int k = 0; hazards && k < length(factors); ++k)
    result.hazards.push_back(factors[k]->baseline_hazard(sample));
  return result;
}

std::vector<AnalysisResult> analyse_completed(const AnalysisModel& model, const Fills& fills,
                                              const AnalysisSettings& settings) {
  const Problem& problem = model.problem;
  const Layout layout(problem);
  const Flags kept = working_variables(problem, model.set);
  const Array clusters = settings.clusters == nullptr ? Array() : gather(settings.clusters, layout.source);
  std::vector<std::optional<Frame>> frames(settings.threads);
  frames[0].emplace(model.set, problem.columns, layout.source, kept);
  const double* weights = frames[0]->values(problem.analysis.weights);
  const bool least_squares = is_least_squares(model.spec.form);
  const Matrix complete =
      least_squares ? cross_product(frames[0]->features, layout.complete(), weights) : Matrix();

  std::vector<AnalysisResult> results(settings.imputations);
  const auto analyse = [&](int number, int thread, Factors& factors) {
    if (!frames[thread]) frames[thread].emplace(model.set, problem.columns, layout.source, kept);
    Frame& frame = *frames[thread];
    if (!frame.load(layout, fills, number).empty()) throw Failure("analysis_domain");
    const Matrix cross = least_squares
                             ? Matrix(complete + cross_product(frame.features, layout.incomplete(), weights))
                             : Matrix();
    const Sample sample = model.sample(frame, layout.all, &cross);
    for (Cloned<Factor>& factor : factors) factor->fit(sample);
    const Matrix covariance =
        settings.robust ? model.robust_covariance(factors, model.scores(factors, sample),
                                                  settings.clusters == nullptr ? nullptr : clusters.data())
                        : model.covariance(factors);
    results[number] = finish_analysis(model, factors, sample, covariance, settings.hazards);
  };
  // The first fit is the start of all the others, unless it ran off to infinity or lost a column.
  Factors first = model.make(settings.slopes);
  analyse(0, 0, first);
  const bool usable = results[0].estimates.converged && results[0].estimates.values.allFinite();
  run_tasks(settings.imputations - 1, settings.threads, [&](int task, int thread) {
    Factors factors = usable ? first : model.make(settings.slopes);
    analyse(task + 1, thread, factors);
  });
  return results;
}

}  // namespace congenial
