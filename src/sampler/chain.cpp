#include "sampler/chain.h"

#include "parallel/tasks.h"
#include "sampler/tilt.h"

namespace congenial {

Chain::Chain(const Plan& plan, Random random) : plan_(&plan), random_(random), factors_(plan.make_factors()) {
  for (const Step& step : plan.steps)
    models_.emplace_back(step.by_user() ? make_mean(step.spec) : make_model(step.spec));
}

Chain::Chain(const Chain& fitted, Random random)
    : plan_(fitted.plan_), random_(random), models_(fitted.models_), factors_(fitted.factors_) {}

void Chain::warm_up(Workspace& workspace) {
  for (Cloned<Factor>& factor : factors_) factor->fit(workspace.all_rows());
  for (int number = 0; number < length(models_); ++number) {
    const Step& step = plan_->steps[number];
    if (step.by_user() || (is_least_squares(step.spec.form) && !step.fixed)) continue;
    models_[number]->fit(workspace.sample_for(step));
  }
}

void Chain::sweep(Workspace& workspace, bool anchored) {
  for (Cloned<Factor>& factor : factors_) {
    const bool partial = anchored && factor == factors_.front();
    const Sample sample = partial ? Sample{workspace.frame, plan_->layout.complete()} : workspace.all_rows();
    factor->fit(sample);
    factor->draw_parameters(sample, random_);
  }
  for (int number = 0; number < length(models_); ++number) {
    const Step& step = plan_->steps[number];
    if (step.by_user()) {
      update_by_user(step, workspace);
    } else {
      update(number, workspace);
    }
    record(step, workspace.frame);
  }
  for (int cause = 0; cause < plan_->problem.analysis.causes && !factors_.empty(); ++cause) {
    const Vector& estimate = factors_[cause]->regression().estimate();
    trace_.insert(trace_.end(), estimate.data(), estimate.data() + estimate.size());
  }
}

void Chain::update(int number, Workspace& workspace) {
  const Step& step = plan_->steps[number];
  Model& model = *models_[number];
  Frame& frame = workspace.frame;
  const Sample sample = workspace.sample_for(step);
  if (!step.fixed) model.fit(sample);
  model.draw_parameters(sample, random_);
  Calibration calibration;
  if (step.spec.form.calibrated) {
    calibration = Calibration(model, sample, random_);
    calibration.draw_weights(random_);
  }
  const auto redraw = [&](Rows rows, int) {
    const Linear linear = model.predict(frame, rows);
    Array values;
    if (step.tilted()) {
      Tilt tilt(frame, step, factors_, rows);
      values =
          draw_tilted(model, calibration, linear, tilt, gather(frame.values(step.variable), rows), random_);
    } else {
      values = model.draw(linear, random_);
    }
    const Table moved = keep_in_domain(step, step.tilted() ? nullptr : &model, rows, values, frame);
    workspace.commit(step, rows, values, moved);
  };
  for_batches(plan_->layout.gaps[step.variable], redraw, plan_->set.batch_size(step.moving));
  model.finish_draws(step.fixed);
}

// A value under which a term cannot be computed is drawn again from `model`, or else the old one stays.
// Returns the features that follow from the values.
Table Chain::keep_in_domain(const Step& step, const Model* model, Rows rows, Array& values, Frame& frame) {
  constexpr int kMostTries = 100;
  Table moved = frame.evaluate(step.moving, rows, step.variable, values.data());
  Ints cells;
  if (!std::isfinite(moved.sum() + values.sum())) cells = sequence(rows.size());
  for (int attempt = model == nullptr ? kMostTries : 0; attempt <= kMostTries && !cells.empty(); ++attempt) {
    const auto valid = [&](int cell) { return std::isfinite(moved.row(cell).sum() + values[cell]); };
    cells.erase(std::remove_if(cells.begin(), cells.end(), valid), cells.end());
    Ints again;
    for (const int cell : cells) again.push_back(rows[cell]);
    const Array next = attempt == kMostTries ? gather(frame.values(step.variable), again)
                                             : model->draw(model->predict(frame, again), random_);
    const Table features = frame.evaluate(step.moving, again, step.variable, next.data());
    for (int i = 0; i < length(cells); ++i) {
      values[cells[i]] = next[i];
      moved.row(cells[i]) = features.row(i);
    }
  }
  return moved;
}

void Chain::update_by_user(const Step& step, Workspace& workspace) {
  const Layout& layout = plan_->layout;
  Frame& frame = workspace.frame;
  const Ints& gaps = layout.gaps[step.variable];
  Matrix design(frame.rows(), length(step.spec.columns) - 1);
  Array values(frame.rows());
  for (int row = 0; row < frame.rows(); ++row) {
    values[layout.source[row]] = frame.values(step.variable)[row];
    for (int j = 0; j < design.cols(); ++j) {
      const int column = step.spec.columns[j + 1];
      const Transform& transform = plan_->set[column].transform;
      design(layout.source[row], j) = transform.centre + transform.scale * frame.features(row, column);
    }
  }
  Ints places(gaps.size());
  for (int i = 0; i < length(gaps); ++i) places[layout.slots[step.variable][i]] = layout.source[gaps[i]];
  const Array fills = plan_->problem.imputer(step.variable, values, places, design);
  Array packed = gather(fills.data(), layout.slots[step.variable]);
  const Table moved = keep_in_domain(step, nullptr, gaps, packed, frame);
  workspace.commit(step, gaps, packed, moved);
}

void Chain::record(const Step& step, const Frame& frame) {
  constexpr int kMostRows = 4096;  // of long columns, every so-many-th gap tells as much
  const Ints& gaps = plan_->layout.gaps[step.variable];
  const int stride = length(gaps) / kMostRows + 1;
  const double centre = plan_->problem.variables[step.variable].summary.mean;
  const double* values = frame.values(step.variable);
  double sum = 0;
  double squares = 0;
  double products = 0;
  int count = 0;
  for (int i = 0; i < length(gaps); i += stride, ++count) {
    const double x = values[gaps[i]] - centre;
    sum += x;
    squares += x * x;
    products += x * frame.features(gaps[i], plan_->outcome_column);
  }
  if (!std::isfinite(squares)) throw Failure("diverged", step.variable);
  const double mean = sum / count;
  trace_.insert(trace_.end(),
                {centre + mean, std::sqrt(std::max(0.0, squares / count - mean * mean)), products / count});
}

}  // namespace congenial
