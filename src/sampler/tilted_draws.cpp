// Samplers for f(x | z) times the likelihood of the factors.

#include "linalg/kernels.h"
#include "sampler/tilt.h"

namespace congenial {
namespace {

// Keeps the entries i of `cells` for which stays[i] is 1, without a branch, and returns their places.
Ints keep_where(Ints& cells, const Ints& stays) {
  Ints places(cells.size());
  int kept = 0;
  for (int i = 0; i < length(cells); ++i) {
    cells[kept] = cells[i];
    places[kept] = i;
    kept += stays[i];
  }
  cells.resize(kept);
  places.resize(kept);
  return places;
}

double pick(bool second, double a, double b) {
  const double choices[2] = {a, b};
  return choices[static_cast<int>(second)];
}

void enumerate(const Model& model, const Linear& prior, Tilt& tilt, Array& x, Random& random) {
  const Ints cells = sequence(prior.size());
  Support all = model.support(prior, nullptr);
  Table likelihood(all.values.rows(), all.values.cols());
  Array highest = Array::Constant(prior.size(), -kInfinity);
  for (int k = 0; k < likelihood.cols(); ++k) {
    likelihood.col(k) = tilt.log_likelihood(cells, all.values.col(k));
    highest = highest.max(likelihood.col(k));
  }
  for (int k = 0; k < likelihood.cols(); ++k) all.weights.col(k) *= exp_of(likelihood.col(k) - highest);
  const Ints chosen = draw_columns(all.weights, random);
  for (int i = 0; i < prior.size(); ++i) {
    if (likelihood(i, chosen[i]) > -kInfinity) x[i] = all.values(i, chosen[i]);
  }
}

// Neal's slice sampler, on p = expit(kSteep * u) for the normal score u. The whole line is then the first
// bracket, so there is no width to tune, and the first proposal is much like one from the prior: it can
// land in another mode.
void slice(const Model& model, const Calibration& calibration, const Linear& prior, Tilt& tilt, Ints cells,
           Array& x, Random& random) {
  constexpr double kSteep = 1.6;
  constexpr int kMostShrinks = 64;
  const Array present = gather(x.data(), cells);
  Linear linear = prior.subset(cells);
  const Array score = model.latent(linear, present, random).unaryExpr([](double u) {
    return std::isnan(u) ? 0 : std::clamp(u, -20.0, 20.0);
  });
  Array here = (1 + exp_of(-kSteep * score)).inverse();
  Array level = tilt.log_likelihood(cells, present) + calibration.log_weight(linear, score) -
                0.5 * score.square() - log_of(here * (1 - here)) - random.exponentials(length(cells));
  Array low = Array::Zero(here.size());
  Array high = Array::Ones(here.size());
  for (int shrinks = 0; shrinks < kMostShrinks && !cells.empty(); ++shrinks) {
    const Array p = low + (high - low) * random.uniforms(length(cells));
    const Array log_p = log_of(p);
    const Array log_q = log_of(1 - p);
    const Array u = (log_p - log_q) * (1 / kSteep);
    const Array proposal = model.value_at(linear, u);
    const Array height = tilt.log_likelihood(cells, proposal) + calibration.log_weight(linear, u) -
                         0.5 * u.square() - log_p - log_q;
    Ints rejected(cells.size());
    for (int i = 0; i < length(cells); ++i) {
      const bool accepted = height[i] > level[i];
      rejected[i] = static_cast<int>(!accepted);
      x[cells[i]] = pick(accepted, x[cells[i]], proposal[i]);
      low[i] = pick(p[i] < here[i], low[i], p[i]);
      high[i] = pick(p[i] < here[i], p[i], high[i]);
    }
    const Ints places = keep_where(cells, rejected);
    linear = linear.subset(places);
    for (Array* state : {&here, &level, &low, &high}) *state = gather(state->data(), places);
  }
}

void accept_or_stay(const Array& proposal, const Array& target, Array& x, Array& height, Random& random) {
  const Array threshold = height - random.exponentials(length(x));
  for (int i = 0; i < length(x); ++i) {
    const bool accepted = target[i] > threshold[i];
    x[i] = pick(accepted, x[i], proposal[i]);
    height[i] = pick(accepted, height[i], target[i]);
  }
}

// The mirror image in the vertex of a quadratic has the same linear predictor, so this Metropolis step
// crosses between the two modes however narrow they are. It is offered to half of the cells, or two equal
// modes would swap at every sweep.
void reflect(const Model& model, const Calibration& calibration, const Linear& prior, Tilt& tilt, Array& x,
             Random& random) {
  const Ints cells = sequence(prior.size());
  const Array twice = 2 * tilt.vertex();
  const Array offered = random.uniforms(length(x));
  Array mirrored = (model.spec().whole ? Array(twice.round()) : twice) - x;
  for (int i = 0; i < length(x); ++i)
    mirrored[i] = pick(std::abs(mirrored[i]) < 1e100 && offered[i] < 0.5, x[i], mirrored[i]);
  const auto target = [&](const Array& at) {
    return Array(tilt.log_likelihood(cells, at) + model.log_density(prior, at, nullptr) +
                 calibration.log_weight(model, prior, at, random));
  };
  Array height = target(x);
  accept_or_stay(mirrored, target(mirrored), x, height, random);
}

void resample(const Model& model, const Linear& prior, Tilt& tilt, Array& x, Random& random) {
  constexpr int kProposals = 12;
  const Ints cells = sequence(prior.size());
  Array height = tilt.log_likelihood(cells, x);
  const Table proposals = model.draw_many(prior, kProposals, random);
  for (int k = 0; k < kProposals; ++k) {
    const Array proposal = proposals.col(k);
    accept_or_stay(proposal, tilt.log_likelihood(cells, proposal), x, height, random);
  }
}

// Normal factors leave a normal in closed form. A concave log-likelihood l lies under its tangent at any x0,
// so a proposal from N(mean + variance l'(x0), variance), kept with chance exp(l(x) - l(x0) - l'(x0) (x -
// x0)), is an exact draw. Returns the cells for which none was kept, as happens when l is much the narrower.
Ints draw_exactly(const Model& model, const Linear& prior, Tilt& tilt, Array& x, Random& random) {
  constexpr int kTries = 3;
  const ModelSpec& spec = model.spec();
  const double margin = spec.whole ? 0.4999 : 0;
  const double lower = spec.form.lower - margin;
  const double upper = spec.form.upper + margin;
  const double scale = spec.form.transform.scale;
  Array mean = spec.form.transform.invert(prior.eta.col(0), 0);
  Array variance = Array::Constant(prior.size(), scale * scale / model.precision());
  tilt.absorb_normal_parts(mean, variance);

  const auto propose = [&](const Array& centre) {
    const Array sd = variance.sqrt();
    Array proposal = centre + sd * random.normals(length(centre));
    for (int i = 0; i < length(centre); ++i) {
      if (proposal[i] >= lower && proposal[i] <= upper) continue;
      const double u = random.truncated_normal((lower - centre[i]) / sd[i], (upper - centre[i]) / sd[i]);
      proposal[i] = std::clamp(centre[i] + sd[i] * u, lower, upper);
    }
    return proposal;
  };
  const auto rounded = [&](const Array& values) { return spec.whole ? Array(values.round()) : values; };
  if (tilt.all_normal()) {
    x = rounded(propose(mean));
    return {};
  }

  Ints cells = sequence(prior.size());
  Array touch = mean;
  for (int attempt = 0; attempt < kTries && !cells.empty(); ++attempt) {
    Array slope;
    Array slope_there;
    const Array height = tilt.log_likelihood(cells, touch, Tilt::Parts::kNotNormal, &slope);
    const Array proposal = propose(mean + variance * slope);
    const Array shortfall = height + slope * (proposal - touch) -
                            tilt.log_likelihood(cells, proposal, Tilt::Parts::kNotNormal, &slope_there);
    const Array threshold = random.exponentials(length(cells));
    const Array kept = rounded(proposal);
    Ints rejected(cells.size());
    for (int i = 0; i < length(cells); ++i) {
      const bool accepted = std::abs(shortfall[i]) < threshold[i];
      rejected[i] = static_cast<int>(!accepted);
      x[cells[i]] = pick(accepted, x[cells[i]], kept[i]);
    }
    // A secant step takes x0 nearer to the mode for the next try.
    const Array curvature = ((slope - slope_there) / (proposal - touch)).max(0);
    touch += (mean - touch + variance * slope) / (1 + variance * curvature);
    const Ints places = keep_where(cells, rejected);
    for (Array* state : {&touch, &mean, &variance}) *state = gather(state->data(), places);
  }
  return cells;
}

}  // namespace

Array draw_tilted(const Model& model, const Calibration& calibration, const Linear& prior, Tilt& tilt,
                  Array current, Random& random) {
  const Tilting tilting = model.tilting();
  if (tilting == Tilting::kEnumerate) {
    enumerate(model, prior, tilt, current, random);
  } else if (tilting == Tilting::kResample) {
    resample(model, prior, tilt, current, random);
  } else {
    const bool exact = tilting == Tilting::kNormal && tilt.affine();
    Ints cells = exact ? draw_exactly(model, prior, tilt, current, random) : sequence(prior.size());
    if (!cells.empty()) slice(model, calibration, prior, tilt, std::move(cells), current, random);
    if (tilt.quadratic() && model.spec().form.method != "two_part")
      reflect(model, calibration, prior, tilt, current, random);
  }
  return current;
}

}  // namespace congenial
