// Chooses the form of a continuous variable's model.

#include "linalg/dense.h"
#include "linalg/kernels.h"
#include "models/forms.h"
#include "random/special.h"

namespace congenial {
namespace {

constexpr int kMostRows = 20000;

// Least squares of any response on the predictors.
class Projection {
 public:
  Projection(const Frame& frame, Rows rows, const Ints& columns)
      : features_(frame.features),
        rows_(rows),
        columns_(columns),
        factor_(cross_product(features_, rows), columns) {}

  int rank() const { return factor_.rank(); }
  double explained(const Array& y) const { return effects(y).squaredNorm(); }

  Array fitted(const Array& y) const {
    const Vector coefficients = factor_.backward(effects(y));
    Vector spread_out = Vector::Zero(features_.cols());
    for (int j = 0; j < length(columns_); ++j) spread_out[columns_[j]] = coefficients[j];
    Array result(rows_.size());
    row_dots(features_, rows_, spread_out.data(), length(spread_out), result.data());
    return result;
  }

 private:
  Vector effects(const Array& y) const {
    Vector sums = Vector::Zero(features_.cols());
    add_weighted_rows(features_, rows_, y.data(), sums.data());
    return factor_.forward(gather(sums.data(), columns_));
  }

  const Matrix& features_;
  Rows rows_;
  const Ints& columns_;
  Cholesky factor_;
};

// The gain in log-likelihood that more parameters must bring: that of the Bayesian information criterion,
// and a thousandth for each row, so that a departure too slight to matter is passed over at any size.
double price(int parameters, int n) {
  return parameters == 0 ? 0 : 0.5 * parameters * std::log(n) + 1 + 0.001 * n;
}

// What score tests on the residuals say is worth fitting.
struct Hints {
  bool spread;
  bool shape;
  bool curve;
  bool any() const { return spread || shape || curve; }
};

Hints screen(const Projection& projection, const Array& t) {
  const int n = length(t);
  const Array fitted = projection.fitted(t);
  const double variance = (t - fitted).square().mean();
  if (variance < 1e-12) return {false, false, false};
  const Array r = (t - fitted) / std::sqrt(variance);
  const double skewness = r.cube().mean();
  const double kurtosis = r.square().square().mean() - 3;
  const Array square = fitted.square();
  const double bend = square.square().sum() - projection.explained(square);
  const double curve_gain = bend > 1e-8 * n ? std::pow((r * square).sum(), 2) / bend / 2 : 0;
  const double shape_gain = n * (skewness * skewness / 12 + kurtosis * kurtosis / (kurtosis < 0 ? 24 : 48));
  const double spread_gain = projection.explained(r.square() - 1) / 4;
  return {projection.rank() > 1 && spread_gain > 0.7 * price(projection.rank() - 1, n),
          shape_gain > 0.7 * price(1, n), curve_gain > 0.7 * price(1, n)};
}

struct Candidate {
  Form form;
  int parameters = 0;  // beyond those of the normal model
  double likelihood = -kInfinity;

  double merit(int n) const { return likelihood - price(parameters, n); }
};

double profile_likelihood(const Projection& projection, const Array& x, const Transform& transform) {
  const Array t = transform.apply({x.data(), x.size()});
  const double variance = std::max((t.square().sum() - projection.explained(t)) / length(x), 1e-14);
  const double slope = transform.kind == Transform::kIdentity
                           ? -std::log(transform.scale)
                           : transform.log_slope(x, transform.log_base(x), transform.power).mean();
  return length(x) * (slope - 0.5 * std::log(variance) - 0.5 - kLogRootTwoPi);
}

// Where a transform may start on one side: at a known limit, for nothing, or some way beyond the last value.
struct Origin {
  double at;
  int parameters;
};

std::vector<Origin> origins(const Array& x, double limit, double side, bool whole) {
  Array outward = side * x;
  double* kth = outward.data() + std::max(0, length(x) - 5);
  std::nth_element(outward.data(), kth, outward.data() + outward.size());
  const double last = whole ? std::round(outward.maxCoeff()) : outward.maxCoeff();
  const double sd = std::sqrt((x - x.mean()).square().mean());
  std::vector<Origin> found;
  if (std::isfinite(limit) && side * limit > last) found.push_back({limit, 0});
  for (const double gap : {std::max((last - *kth) / 2, 1e-4 * sd), 0.1 * sd, 0.5 * sd}) {
    found.push_back({side * (last + std::max(gap, whole ? 1.0 : 0.0)), 1});
  }
  return found;
}

Candidate best_transform(const Projection& projection, const Array& x, const Form& base, bool whole) {
  Candidate best{base};
  const auto consider = [&](const Transform& transform, int parameters) {
    Candidate candidate{base, parameters, profile_likelihood(projection, x, transform)};
    candidate.form.transform = transform;
    if (candidate.merit(length(x)) > best.merit(length(x))) best = candidate;
  };
  const auto consider_powers = [&](const Origin& origin) {
    for (const double power : {0.0, 0.25, 0.5, 0.75})
      consider(power_transform(x, origin.at, power), origin.parameters + 1);
  };
  if (base.method == "two_part") {
    consider_powers({base.transform.origin, -1});
    return best;
  }
  const std::vector<Origin> below = origins(x, whole && base.lower == 1 ? 0 : base.lower, -1, whole);
  const std::vector<Origin> above = origins(x, base.upper, 1, whole);
  for (const Origin& origin : below) consider_powers(origin);
  for (const Origin& origin : above) consider_powers(origin);
  for (const Origin& low : below) {
    for (const Origin& high : above)
      consider(odds_transform(x, low.at, high.at), 1 + low.parameters + high.parameters);
  }
  return best;
}

// Whole numbers are compared by their probabilities, which densities overstate near a sharp edge. The
// density at a point spread evenly over the unit does not.
Array spread_over_units(const Array& x) {
  const Array steps = Array::LinSpaced(x.size(), 0, static_cast<double>(x.size() - 1)) * 0.6180339887498949;
  return x + 0.98 * (steps - steps.floor() - 0.5);
}

class Chooser {
 public:
  Chooser(const Problem& problem, const ModelSpec& spec, const Sample& sample, Purpose purpose)
      : spec_(spec),
        frame_(sample.frame),
        purpose_(purpose),
        base_(first_form(problem, spec.variable, purpose)),
        forced_(problem.variables[spec.variable].method == "skewed"),
        bounded_(std::isfinite(problem.variables[spec.variable].lower) ||
                 std::isfinite(problem.variables[spec.variable].upper)),
        rows_(thin(sample.rows, kMostRows)) {
    const double* values = frame_.values(spec.variable);
    for (const int row : rows_) {
      if (!two_part() || values[row] != base_.transform.origin) continuous_.push_back(row);
    }
    x_ = gather(values, continuous_);
    const Summary& summary = problem.variables[spec.variable].summary;
    extremes_ = (Array(2) << summary.min, summary.max).finished();
    for (const int row : sample.rows) {
      extremes_[0] = std::min(extremes_[0], values[row]);
      extremes_[1] = std::max(extremes_[1], values[row]);
    }
  }

  bool looks_normal() const {
    const Projection projection(frame_, continuous_, spec_.columns);
    if (length(x_) - projection.rank() < 10) return true;
    return !screen(projection, base_.transform.apply({x_.data(), x_.size()})).any();
  }

  Form choose() {
    if (base_.method == "ordinal") return ordinal_or_count();
    const Projection projection(frame_, continuous_, spec_.columns);
    const int n = length(x_);
    if (n - projection.rank() < (forced_ ? 3 : 10) || x_.minCoeff() == x_.maxCoeff()) return base_;
    const Hints hints = screen(projection, base_.transform.apply({x_.data(), x_.size()}));
    if (!(hints.any() || forced_ || bounded_ || two_part())) return base_;

    const auto as_scored = [&] { return spec_.whole ? spread_over_units(x_) : x_; };
    const Candidate plain{base_, 0, profile_likelihood(projection, as_scored(), base_.transform)};
    // The extremes of all rows must lie inside the transform, also where only some rows are used.
    if (!two_part()) {
      int lowest = 0;
      int highest = 0;
      x_.minCoeff(&lowest);
      x_.maxCoeff(&highest);
      x_[lowest] = extremes_[0];
      x_[highest] = extremes_[1];
    }
    const Candidate transformed = best_transform(projection, as_scored(), base_, spec_.whole);
    if (!forced_ && !two_part()) best_ = plain;
    if (!two_part()) extend(plain, projection);
    if (two_part() || forced_ || transformed.merit(n) > plain.merit(n)) {
      consider(transformed);
      extend(transformed, projection);
    }
    // An expectation enumerates a count, which only a short one repays.
    const bool affordable = purpose_ == Purpose::kDraws || extremes_[1] <= 30;
    if (spec_.whole && extremes_[0] >= 0 && affordable && !forced_ && !two_part()) {
      Candidate count{base_, 1};
      count.form.method = "count";
      consider(count);
    }
    return std::isfinite(best_.likelihood) ? best_.form : base_;
  }

 private:
  bool two_part() const { return base_.method == "two_part"; }

  // A count can go beyond the values seen, which suits only a variable whose highest value is rare.
  Form ordinal_or_count() {
    const double top = spec_.levels.back();
    const auto at_top = static_cast<double>((x_ == top).count());
    if (!spec_.whole || spec_.levels[0] != 0 || at_top > std::max(1.0, 0.02 * length(x_))) return base_;
    consider({base_, length(spec_.levels) - 2});
    Candidate count{base_, 1};
    count.form.method = "count";
    consider(count);
    return std::isfinite(best_.likelihood) ? best_.form : base_;
  }

  void extend(const Candidate& from, const Projection& projection) {
    const Hints hints = screen(projection, from.form.transform.apply({x_.data(), x_.size()}));
    for (const bool spread : {false, true}) {
      for (const bool shape : {false, true}) {
        if ((!spread && !shape) || (spread && (!hints.spread || forced_)) || (shape && !hints.shape))
          continue;
        Candidate candidate = from;
        candidate.form.spread = spread;
        candidate.form.shape = shape;
        candidate.parameters += (spread ? projection.rank() - 1 : 0) + (shape ? 2 : 0);
        consider(candidate);
      }
    }
  }

  void consider(Candidate candidate) {
    Form& form = candidate.form;
    const bool skewed = form.shape || form.transform.kind != Transform::kIdentity;
    if (form.method == "normal") form.method = skewed ? "skewed" : "unequal_spread";
    limit_form(form, extremes_, spec_.whole, purpose_);
    ModelSpec spec = spec_;
    spec.form = form;
    spec.offset.resize(0);
    const std::unique_ptr<Model> model = make_model(spec);
    model->fit({frame_, rows_});
    Array y = gather(frame_.values(spec.variable), continuous_);
    if (spec.whole && form.method != "count" && form.method != "ordinal") y = spread_over_units(y);
    candidate.likelihood = model->log_density(model->predict(frame_, continuous_), y, nullptr).sum();
    if (model->converged() && candidate.merit(length(x_)) > best_.merit(length(x_))) best_ = candidate;
  }

  const ModelSpec& spec_;
  const Frame& frame_;
  Purpose purpose_;
  Form base_;
  bool forced_;
  bool bounded_;
  Ints rows_;
  Ints continuous_;  // those of them that are not at a spike
  Array x_;
  Array extremes_;
  Candidate best_;
};

}  // namespace

bool looks_normal(const Problem& problem, const ModelSpec& spec, const Sample& sample) {
  return problem.variables[spec.variable].method == "auto" &&
         Chooser(problem, spec, sample, Purpose::kDraws).looks_normal();
}

Ints find_squares(const Problem& problem, ModelSpec spec, const Form& form, const Sample& sample) {
  const FeatureSet& set = sample.frame.set();
  Ints candidates;
  for (const int column : spec.columns) {
    const int node = set[column].node;
    if (node == kNone || node >= length(problem.variables) || problem.incomplete(node) ||
        set[column].two_valued)
      continue;
    if (problem.variables[node].role == Role::kPredictor &&
        set[column].transform.kind == Transform::kIdentity)
      candidates.push_back(column);
  }
  const Ints rows = thin(sample.rows, kMostRows);
  const int n = length(rows);
  if (candidates.empty() || n < 50 + 2 * length(spec.columns)) return {};
  const Projection projection(sample.frame, rows, spec.columns);
  Array r = gather(sample.frame.values(spec.variable), rows);
  if (form.method == "normal") {
    r = form.transform.apply({r.data(), r.size()});
    r -= projection.fitted(r);
    r /= std::sqrt(r.square().mean()) + 1e-6;
  } else {
    spec.form = form;
    const std::unique_ptr<Model> model = make_model(spec);
    model->fit({sample.frame, rows});
    Random random(0, 0);
    r = model->latent(model->predict(sample.frame, rows), r, random);
  }
  r = r.max(-4).min(4);
  const Array size =
      (r.square() - r.square().mean()) / std::sqrt((r.square() - r.square().mean()).square().mean() + 1e-12);
  const double threshold = price(1, n) + std::log(2 * length(candidates));
  Ints found;
  for (const int column : candidates) {
    Array square(n);
    for (int i = 0; i < n; ++i)
      square[i] = std::min(16.0, std::pow(sample.frame.features(rows[i], column), 2));
    const auto gain = [&](const Array& on, const Array& along) {
      return std::pow((on * along).sum(), 2) / (2 * along.square().sum() + 1e-6 * n);
    };
    // The projection is costly, and matters only where there is something to find.
    square -= square.mean();
    if (std::max(gain(r, square), gain(size, square)) < threshold / 8) continue;
    square -= projection.fitted(square);
    if (std::max(gain(r, square), gain(size, square)) > threshold) found.push_back(set[column].node);
  }
  return found;
}

Form choose_form(const Problem& problem, const ModelSpec& spec, const Sample& sample, Purpose purpose) {
  return Chooser(problem, spec, sample, purpose).choose();
}

}  // namespace congenial
