#include "sampler/inspect.h"

#include "linalg/kernels.h"
#include "parallel/tasks.h"
#include "sampler/tilt.h"

namespace congenial {
namespace {

Model& fitted_model(Stage& stage, int step) {
  Model& model = stage.chain.model(step);
  model.fit(stage.workspace.sample_for(stage.plan.steps[step]));
  return model;
}

Calibration calibration_of(Stage& stage, int step, Random& random) {
  const Step& about = stage.plan.steps[step];
  if (!about.spec.form.calibrated) return {};
  return {stage.chain.model(step), stage.workspace.sample_for(about), random};
}

}  // namespace

void refit(Stage& stage, const Fills& fills, int number) {
  Workspace& workspace = stage.workspace;
  workspace.load(fills, number);
  for (Cloned<Factor>& factor : stage.chain.factors()) {
    factor->fit(workspace.all_rows());
    factor->keep_estimate(workspace.all_rows());
  }
}

StepFit inspect_step(Stage& stage, int step, int most_rows, Random& random) {
  const Step& about = stage.plan.steps[step];
  const Layout& layout = stage.plan.layout;
  const Frame& frame = stage.workspace.frame;
  const Model& model = fitted_model(stage, step);
  Ints rows = about.tracked ? thin(layout.observed(about.variable), most_rows)
                            : thin(stage.workspace.sample_for(about).rows, most_rows);
  StepFit fit;
  fit.fitted = length(rows);
  if (!about.tilted()) {
    for (const int row : thin(layout.gaps[about.variable], most_rows)) rows.push_back(row);
  }
  const Linear linear = model.predict(frame, rows);
  fit.value = gather(frame.values(about.variable), rows);
  fit.mean = model.mean(linear);
  const Calibration calibration = calibration_of(stage, step, random);
  fit.score = calibration.mend(linear, model.latent(linear, fit.value, random));
  fit.probability = exp_of(model.log_density(linear, fit.value, nullptr));
  const Ints& columns = model.spec().columns;
  fit.predictors.resize(length(rows), length(columns) - std::count(columns.begin(), columns.end(), 0));
  for (int i = 0; i < length(rows); ++i) {
    fit.rows.push_back(layout.source[rows[i]]);
    int j = 0;
    for (const int column : columns) {
      if (column != 0) fit.predictors(i, j++) = frame.features(rows[i], column);
    }
  }
  fit.estimate = model.estimate();
  fit.standard_error = model.covariance().diagonal().cwiseSqrt();
  return fit;
}

GapDistribution inspect_gap(Stage& stage, int step, int row, const Array& values, int draws, int updates,
                            Random& random) {
  const Step& about = stage.plan.steps[step];
  const Ints& source = stage.plan.layout.source;
  const int place = static_cast<int>(std::find(source.begin(), source.end(), row) - source.begin());
  Frame& frame = stage.workspace.frame;
  Model& model = fitted_model(stage, step);
  model.keep_estimate(stage.workspace.sample_for(about), random);

  GapDistribution result;
  const Ints grid(values.size(), place);
  const Calibration calibration = calibration_of(stage, step, random);
  const Linear at_row = model.predict(frame, grid);
  // A tied value has a range of scores, and so the mean of their weights.
  const int scores = about.spec.form.calibrated ? 100 : 1;
  Array weight = Array::Zero(values.size());
  for (int i = 0; i < scores; ++i) weight += exp_of(calibration.log_weight(model, at_row, values, random));
  result.log_prior = model.log_density(at_row, values, nullptr) + log_of(weight / scores);
  result.log_likelihood =
      Tilt(frame, about, stage.chain.factors(), grid).log_likelihood(sequence(length(grid)), values);
  result.draws.resize(draws);
  for_batches(Ints(draws, place), [&](Rows rows, int start) {
    const Linear linear = model.predict(frame, rows);
    Array x = about.tilted() ? gather(frame.values(about.variable), rows) : model.draw(linear, random);
    for (int i = 0; i < updates && about.tilted(); ++i) {
      Tilt tilt(frame, about, stage.chain.factors(), rows);
      x = draw_tilted(model, calibration, linear, tilt, x, random);
    }
    result.draws.segment(start, rows.size()) = x;
  });
  return result;
}

Table inspect_levels(Stage& stage, int step, const Array& levels, Random& random) {
  const Step& about = stage.plan.steps[step];
  const Layout& layout = stage.plan.layout;
  Frame& frame = stage.workspace.frame;
  Model& model = fitted_model(stage, step);
  model.keep_estimate(stage.workspace.sample_for(about), random);

  Table result(length(layout.gaps[about.variable]), levels.size());
  for_batches(layout.gaps[about.variable], [&](Rows rows, int start) {
    const Linear linear = model.predict(frame, rows);
    Tilt tilt(frame, about, stage.chain.factors(), rows);
    for (int k = 0; k < levels.size(); ++k) {
      const Array values = Array::Constant(rows.size(), levels[k]);
      const Array height =
          model.log_density(linear, values, nullptr) + tilt.log_likelihood(sequence(rows.size()), values);
      for (int i = 0; i < rows.size(); ++i) result(layout.slots[about.variable][start + i], k) = height[i];
    }
  });
  return result;
}

}  // namespace congenial
