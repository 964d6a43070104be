#include "joint/joint.h"

#include <utility>

#include "linalg/dense.h"
#include "linalg/kernels.h"
#include "parallel/tasks.h"

namespace congenial {
namespace {

constexpr int kMostParticles = 256;  // of one row, before each expansion
constexpr double kMostPatternBytes = 64e6;
constexpr double kSmallestLogSigma = -11.5;  // keeps the precision of an exact relation within reach

// Multiplies each row's weights by exp(log_factor) and rescales them to sum to one.
void reweight(Particles& particles, const Array& log_factor) {
  for (int row = 0; row + 1 < length(particles.first); ++row) {
    const int first = particles.first[row];
    const int count = particles.first[row + 1] - first;
    if (count == 1) continue;
    auto weights = particles.weights.segment(first, count);
    const Array height = log_factor.segment(first, count) + log_of(weights + 1e-300);
    if (!std::isfinite(height.sum())) continue;  // a value that the model rules out says nothing
    weights = exp_of(height - height.maxCoeff());
    weights /= std::accumulate(weights.data(), weights.data() + count, 0.0);
  }
}

// Systematic resampling, without randomness, of the particles that are lighter than an even share.
void thin_out(double* weights, int count) {
  const double share = 2.0 / kMostParticles;
  double carried = share / 2;
  for (int i = 0; i < count; ++i) {
    if (weights[i] >= share) continue;
    carried += weights[i];
    weights[i] = carried >= share ? share : 0;
    carried -= weights[i];
  }
}

}  // namespace

Branches Particles::branches(int head) const {
  Branches result{Ints(fork.size()), Array::Zero(weights.size())};
  int count = 0;
  for (int p = 0; p < length(fork); ++p) {
    result.first[count] = p;
    count += static_cast<int>(fork[p] <= head);
    result.weights[result.first[count - 1]] += weights[p];
  }
  result.first.resize(count);
  return result;
}

Joint::Joint(const Program& program, JointSpec spec, int threads)
    : spec_(std::move(spec)), threads_(threads), set_(program), curved_(program.variables(), false) {
  for (const Feature& feature : spec_.features) set_.add(feature);
  for (const ModelSpec& model : spec_.head) {
    models_.emplace_back(make_model(model));
    moving_.push_back(set_.route_from(model.variable));
  }
  for (const ModelSpec& model : spec_.block) {
    models_.emplace_back(model.form.method == "mean" ? make_mean(model) : make_normal(model));
  }
  if (spec_.parameters.size() > 0) set_parameters(spec_.parameters);
}

bool Joint::has_gap(const Columns& data, int row) const {
  return std::any_of(models_.begin(), models_.end(),
                     [&](const auto& model) { return std::isnan(data[model->spec().variable][row]); });
}

void Joint::set_parameters(const Vector& parameters) {
  spec_.parameters = parameters;
  whitener_.setZero(length(spec_.block), set_.width());
  for (int k = 0, start = 0; k < length(models_); ++k) {
    Model& model = *models_[k];
    const int size = length(model.parameters());
    double& last = spec_.parameters[start + size - 1];
    if (k >= heads()) last = std::max(last, kSmallestLogSigma);
    model.set_parameters(spec_.parameters.segment(start, size));
    start += size;
    if (k < heads()) continue;
    auto row = whitener_.row(k - heads());
    row.head(model.coefficients().cols()) = -model.coefficients().row(0);
    row[model.spec().response_feature] += 1;
    row *= std::exp(-last);
  }
  precision_ = cross_product(whitener_, sequence(length(spec_.block)));
  forget_patterns();
}

void Joint::set_curved(Flags curved) {
  if (curved != curved_) forget_patterns();
  curved_ = std::move(curved);
}

void Joint::forget_patterns() {
  patterns_.clear();
  pattern_bytes_ = 0;
}

// A piece may have cross products of its own, which must stay small beside its rows.
int Joint::pieces(Rows rows) const {
  constexpr int kMostPieces = 48;
  return std::clamp(rows.size() / std::max(1024, 8 * set_.width()), 1, kMostPieces);
}

void Joint::for_pieces(Rows rows, const std::function<void(Joint&, int, Rows, int)>& work) {
  const int count = pieces(rows);
  const auto start = [&](int piece) { return static_cast<int>(std::int64_t{rows.size()} * piece / count); };
  std::vector<Joint> copies;
  for (int thread = 1; thread < std::min(threads_, count); ++thread) copies.push_back(*this);
  run_tasks(count, threads_, [&](int piece, int thread) {
    work(thread == 0 ? *this : copies[thread - 1], piece,
         rows.slice(start(piece), start(piece + 1) - start(piece)), start(piece));
  });
}

Particles Joint::condition(const Columns& data, Rows rows, Random* jitter) {
  Particles particles{
      Frame(set_, data, rows), sequence(rows.size() + 1), Array::Ones(rows.size()), {}, Ints(rows.size(), 0)};
  find_patterns(particles);
  for (int head = 0; head < heads(); ++head) extend(particles, head, jitter);
  condition_block(particles);
  return particles;
}

// Where the variable is missing, each particle branches into its values. Where it is observed, it is
// evidence.
void Joint::extend(Particles& particles, int head, Random* jitter) {
  const Model& model = *models_[head];
  const int variable = model.spec().variable;
  const double* values = particles.frame.values(variable);
  Ints open;
  Ints seen;
  for (int row = 0; row < particles.rows(); ++row) {
    const int first = particles.first[row];
    const int end = particles.first[row + 1];
    const bool missing = std::isnan(values[first]);
    if (missing && end - first > kMostParticles) thin_out(&particles.weights[first], end - first);
    for (int p = first; p < end; ++p) {
      if (missing ? particles.weights[p] > 0 : end - first > 1) (missing ? open : seen).push_back(p);
    }
  }
  if (!seen.empty()) {
    const Array density =
        model.log_density(model.predict(particles.frame, seen), gather(values, seen), nullptr);
    Array evidence = Array::Zero(particles.weights.size());
    for (int i = 0; i < length(seen); ++i) evidence[seen[i]] = density[i];
    for (int row = 0; row < particles.rows(); ++row) {
      const int first = particles.first[row];
      if (std::isnan(values[first])) evidence[first] = kNaN;  // leaves the row as it is
    }
    reweight(particles, evidence);
  }
  if (open.empty()) return;

  const Support support = model.support(model.predict(particles.frame, open), jitter);
  const int most = particles.frame.rows() + length(open) * static_cast<int>(support.values.cols());
  Ints source(most);
  Ints fork(most);
  Ints branched(most);
  Array weights(most);
  Array fills(most);
  int count = 0;
  int filled = 0;
  for (int row = 0, next = 0, p = 0; row < particles.rows(); ++row) {
    particles.first[row] = count;
    int differs = head;  // from the last particle that was kept
    const auto keep = [&](double share) {
      source[count] = p;
      fork[count] = std::exchange(differs, head);
      weights[count++] = particles.weights[p] * share;
    };
    for (; p < particles.first[row + 1]; ++p) {
      differs = std::min(differs, particles.fork[p]);
      if (!std::isnan(values[p])) {
        keep(1);
      } else if (particles.weights[p] > 0) {
        for (int k = 0; k < support.values.cols(); ++k) {
          if (support.weights(next, k) < 1e-12) continue;
          branched[filled] = count;
          fills[filled++] = support.values(next, k);
          keep(support.weights(next, k));
        }
        ++next;
      }
    }
  }
  particles.first.back() = count;
  particles.frame = Frame(particles.frame, Rows(source.data(), count));
  particles.weights = weights.head(count);
  particles.fork.assign(fork.begin(), fork.begin() + count);
  for (int i = 0; i < filled; ++i) particles.frame.writable(variable)[branched[i]] = fills[i];
  particles.frame.refresh(moving_[head], Rows(branched.data(), filled));
}

void Joint::find_patterns(Particles& particles) {
  if (pattern_bytes_ > kMostPatternBytes) forget_patterns();
  const int rows = particles.frame.rows();
  // One bit for each member; past 64 members, a hash.
  std::vector<std::uint64_t> keys(rows, 0);
  for (int member = 0; member < length(spec_.block); ++member) {
    const double* values = particles.frame.values(spec_.block[member].variable);
    const std::uint64_t mark = member < 64 ? std::uint64_t{1} << member : scramble(member);
    for (int row = 0; row < rows; ++row)
      keys[row] ^= mark * static_cast<std::uint64_t>(std::isnan(values[row]));
  }
  particles.patterns.resize(rows);
  for (int row = 0; row < rows; ++row) {
    const auto [place, is_new] = patterns_.try_emplace(keys[row]);
    if (is_new) describe(place->second, particles.frame, row);
    particles.patterns[row] = &place->second;
  }
}

void Joint::describe(Pattern& found, const Frame& frame, int row) {
  for (int member = 0; member < length(spec_.block); ++member) {
    if (std::isnan(frame.values(spec_.block[member].variable)[row])) found.members.push_back(member);
  }
  const auto is_curved = [&](int member) { return curved_[spec_.block[member].variable]; };
  found.curved = static_cast<int>(
      std::stable_partition(found.members.begin(), found.members.end(), is_curved) - found.members.begin());
  for (const int member : found.members) found.columns.push_back(spec_.block[member].response_feature);
  found.covariance = Cholesky(precision_, found.columns, 0).inverse();
  found.root = Cholesky(found.covariance, 0).root();
  pattern_bytes_ += 16.0 * static_cast<double>(found.root.size()) + 200;
}

// With the gaps at zero, their conditional mean is -covariance * (their rows of the precision) * features.
void Joint::condition_block(Particles& particles) const {
  Matrix& features = particles.frame.features;
  const int width = static_cast<int>(features.cols());
  const Ints block = sequence(length(spec_.block));
  const bool branched = features.rows() > particles.rows();
  Vector dots(block.size());
  Array evidence = Array::Zero(branched ? features.rows() : 0);
  for (int row = 0; row < particles.rows(); ++row) {
    const Pattern& gaps = *particles.patterns[row];
    const int count = length(gaps.columns);
    for (int p = particles.first[row]; p < particles.first[row + 1]; ++p) {
      if (count > 0) row_dots(precision_, gaps.columns, &features(p, 0), width, dots.data());
      for (int a = 0; a < count; ++a) {
        features(p, gaps.columns[a]) =
            -std::inner_product(dots.data(), dots.data() + count, &gaps.covariance(a, 0), 0.0);
      }
      if (particles.first[row + 1] - particles.first[row] == 1) continue;
      row_dots(whitener_, block, &features(p, 0), width, dots.data());
      evidence[p] = -0.5 * dots.squaredNorm();
    }
  }
  if (branched) reweight(particles, evidence);
}

}  // namespace congenial
