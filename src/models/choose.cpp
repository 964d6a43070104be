// Chooses the form of a continuous variable's model.

#include "models/forms.h"
#include "models/projection.h"
#include "random/special.h"

namespace congenial {
namespace {

// The gain in log-likelihood from giving each of some equally likely bins of the normal scores its own
// chance, beyond what noise gives.
double histogram_gain(const Array& scores) {
  constexpr int kBins = 12;
  Array counts = Array::Zero(kBins);
  for (int i = 0; i < scores.size(); ++i) {
    if (!std::isnan(scores[i]))
      ++counts[std::min(kBins - 1, static_cast<int>(kBins * normal_cdf(scores[i])))];
  }
  return (counts * (counts.max(1) * kBins / length(scores)).log()).sum() - 0.5 * (kBins - 1);
}

// What score tests on the residuals say is worth fitting.
struct Hints {
  bool spread;
  bool shape;
  bool curve;
  double misfit;
  bool any() const { return spread || shape || curve; }
};

Hints screen(const Projection& projection, const Array& t) {
  const int n = length(t);
  const Array fitted = projection.fitted(t);
  const double variance = (t - fitted).square().mean();
  if (variance < 1e-12) return {false, false, false, 0};
  const Array r = (t - fitted) / std::sqrt(variance);
  const double skewness = r.cube().mean();
  const double kurtosis = r.square().square().mean() - 3;
  const Array square = fitted.square();
  const double bend = square.square().sum() - projection.explained(square);
  const double curve_gain = bend > 1e-8 * n ? std::pow((r * square).sum(), 2) / bend / 2 : 0;
  const double shape_gain = n * (skewness * skewness / 12 + kurtosis * kurtosis / (kurtosis < 0 ? 24 : 48));
  const double spread_gain = projection.explained(r.square() - 1) / 4;
  const double misfit = histogram_gain(r);
  return {projection.rank() > 1 && spread_gain > 0.7 * price(projection.rank() - 1, n),
          shape_gain > 0.7 * price(1, n) || misfit > price(3, n), curve_gain > 0.7 * price(1, n), misfit};
}

struct Candidate {
  Form form;
  int parameters = 0;  // beyond those of the normal model
  double likelihood = -kInfinity;
  double misfit = 0;  // what a free histogram of its residuals would gain

  double merit(int n) const { return likelihood - price(parameters, n); }
};

double profile_likelihood(const Projection& projection, const Array& x, const Transform& transform) {
  const Array t = transform.apply(x);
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

std::vector<Origin> origins(const Array& x, const Summary& observed, double limit, double side, bool whole) {
  Array outward = side * x;
  double* kth = outward.data() + std::max(0, length(x) - 5);
  std::nth_element(outward.data(), kth, outward.data() + outward.size());
  const double last = whole ? std::round(outward.maxCoeff()) : outward.maxCoeff();
  const double sd = std::sqrt((x - x.mean()).square().mean());
  std::vector<Origin> found;
  if (std::isfinite(limit) && side * limit > last) found.push_back({limit, 0});
  // Fills far beyond the observed values show a long tail, and where they end shows only how they were drawn.
  if (last - std::max(side * observed.min, side * observed.max) > 0.5 * (observed.max - observed.min))
    return found;
  for (const double gap : {std::max((last - *kth) / 2, 1e-4 * sd), 0.1 * sd, 0.5 * sd}) {
    found.push_back({side * (last + std::max(gap, whole ? 1.0 : 0.0)), 1});
  }
  return found;
}

Candidate best_transform(const Projection& projection, const Array& x, const Summary& observed,
                         const Form& base, bool whole) {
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
  const std::vector<Origin> below =
      origins(x, observed, whole && base.lower == 1 ? 0 : base.lower, -1, whole);
  const std::vector<Origin> above = origins(x, observed, base.upper, 1, whole);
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
        observed_(problem.variables[spec.variable].summary),
        purpose_(purpose),
        base_(first_form(problem, spec.variable, purpose)),
        forced_(problem.variables[spec.variable].method == "skewed"),
        bounded_(std::isfinite(problem.variables[spec.variable].lower) ||
                 std::isfinite(problem.variables[spec.variable].upper)),
        rows_(thin(sample.rows, kMostSearchRows)) {
    const double* values = frame_.values(spec.variable);
    for (const int row : rows_) {
      if (!two_part() || values[row] != base_.transform.origin) continuous_.push_back(row);
    }
    x_ = gather(values, continuous_);
    extremes_ = (Array(2) << observed_.min, observed_.max).finished();
    for (const int row : sample.rows) {
      extremes_[0] = std::min(extremes_[0], values[row]);
      extremes_[1] = std::max(extremes_[1], values[row]);
    }
  }

  bool looks_normal() const {
    const Projection projection(frame_, continuous_, spec_.columns);
    if (length(x_) - projection.rank() < 10) return true;
    return !screen(projection, base_.transform.apply(x_)).any();
  }

  Form choose() {
    if (base_.method == "ordinal") return ordinal_or_count();
    const Projection projection(frame_, continuous_, spec_.columns);
    const int n = length(x_);
    if (n - projection.rank() < (forced_ ? 3 : 10) || x_.minCoeff() == x_.maxCoeff()) return base_;
    const Hints hints = screen(projection, base_.transform.apply(x_));
    if (!(hints.any() || forced_ || bounded_ || two_part())) return base_;

    const auto as_scored = [&] { return spec_.whole ? spread_over_units(x_) : x_; };
    const Candidate plain{base_, 0, profile_likelihood(projection, as_scored(), base_.transform),
                          hints.misfit};
    // The extremes of all rows must lie inside the transform, also where only some rows are used.
    if (!two_part()) {
      int lowest = 0;
      int highest = 0;
      x_.minCoeff(&lowest);
      x_.maxCoeff(&highest);
      x_[lowest] = extremes_[0];
      x_[highest] = extremes_[1];
    }
    const Candidate transformed = best_transform(projection, as_scored(), observed_, base_, spec_.whole);
    if (!forced_ && !two_part()) best_ = plain;
    if (!two_part()) extend(plain, projection);
    if (two_part() || forced_ || transformed.merit(n) > plain.merit(n)) {
      consider(transformed);
      extend(transformed, projection);
    }
    if (!forced_ && !two_part() && best_.misfit > 0.7 * price(3, n)) {
      try_clusters(plain, projection);
      const double origin = std::isfinite(base_.lower) ? base_.lower : 0;
      if (extremes_[0] > origin) {
        Candidate logged{base_, 1};
        logged.form.transform = power_transform(x_, origin, 0);
        try_clusters(logged, projection);
      }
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
    const Hints hints = screen(projection, from.form.transform.apply(x_));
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

  void try_clusters(Candidate candidate, const Projection& projection) {
    candidate.form.method = "mixture";
    candidate.form.shape = true;
    candidate.parameters += projection.rank() + 2;
    consider(candidate);
    if (best_.form.method != "mixture" && !best_.form.spread) return;
    candidate.form.spread = true;
    candidate.parameters += projection.rank() - 1;
    consider(candidate);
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
    const Linear linear = model->predict(frame_, continuous_);
    candidate.likelihood = model->log_density(linear, y, nullptr).sum();
    if (!model->converged() || !(candidate.merit(length(x_)) > best_.merit(length(x_)))) return;
    Random random(0, 0);
    if (form.method == "skewed" || form.method == "unequal_spread")
      candidate.misfit =
          histogram_gain(model->latent(linear, gather(frame_.values(spec.variable), continuous_), random));
    best_ = candidate;
  }

  const ModelSpec& spec_;
  const Frame& frame_;
  const Summary& observed_;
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

Form choose_form(const Problem& problem, const ModelSpec& spec, const Sample& sample, Purpose purpose) {
  return Chooser(problem, spec, sample, purpose).choose();
}

}  // namespace congenial
