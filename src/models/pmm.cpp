#include "linalg/sort.h"
#include "models/normal.h"
#include "parallel/tasks.h"

namespace congenial {
namespace {

constexpr int kDonors = 5;

// The donors, in order of their predicted means. Those are rounded to whole keys, for a radix sort.
struct Donors {
  std::vector<Keyed> sorted;  // the low half is a place in `values`
  Array values;
  double lowest = 0;
  double keys_per_unit = 0;
  double highest_key = 0;
  int window = 0;  // where a likelihood is to choose among the donors, there must be many
  std::uint64_t bootstrap = 0;

  std::uint32_t key(double mean) const {
    return static_cast<std::uint32_t>(std::clamp((mean - lowest) * keys_per_unit + 0.5, 0.0, highest_key));
  }
};

// Predictive mean matching: a gap takes the value of one of the rows whose predicted means are nearest.
class MatchingModel : public NormalModel {
 public:
  using NormalModel::NormalModel;
  std::unique_ptr<Model> clone() const override { return std::make_unique<MatchingModel>(*this); }
  Tilting tilting() const override { return Tilting::kResample; }

  // Observed donors are placed by the estimate and gaps by the draw. Where filled rows are donors too, the
  // draw places both.
  void draw_parameters(const Sample& sample, Random& random) override {
    set_parameters(estimate_);
    if (!spec_.all_rows) rank_donors(sample, random);
    NormalModel::draw_parameters(sample, random);
    if (spec_.all_rows) rank_donors(sample, random);
  }

  void keep_estimate(const Sample& sample, Random& random) override {
    set_parameters(estimate_);
    rank_donors(sample, random);
    donors_.bootstrap = 0;
  }

  void finish_draws(bool keep_fit) override {
    donors_ = {};
    NormalModel::finish_draws(keep_fit);
  }

  Array draw(const Linear& linear, Random& random) const override { return draw_many(linear, 1, random); }

  Table draw_many(const Linear& linear, int count, Random& random) const override {
    const Donors& pool = donors_;
    std::vector<Keyed> wanted(linear.size());
    for (int i = 0; i < linear.size(); ++i) wanted[i] = keyed(pool.key(linear.eta(i, 0)), 0);
    const Ints places = search(pool.sorted, wanted);
    Table result(linear.size(), count);
    Ints donors(result.size());
    for (int i = 0; i < linear.size(); ++i) {
      for (int k = 0; k < count; ++k) {
        donors[k * linear.size() + i] = spec_.all_rows
                                            ? in_window(pool, places[i], random)
                                            : among_nearest(pool, places[i], key_of(wanted[i]), random);
      }
    }
    for (int& donor : donors) donor = row_of(pool.sorted[among_ties(pool, donor, random)]);
    for (int cell = 0; cell < length(donors); ++cell) result(cell) = pool.values[donors[cell]];
    return result;
  }

 private:
  void rank_donors(const Sample& sample, Random& random) {
    Donors& pool = donors_;
    const int n = sample.rows.size();
    Array& means = pool.values;
    means.resize(n);
    for_batches(sample.rows, [&](Rows batch, int start) {
      means.segment(start, batch.size()) = predict(sample.frame, batch).eta.col(0);
    });
    pool.lowest = means.minCoeff();
    const double range = means.maxCoeff() - pool.lowest;
    // 22 bits tell the donors apart unless outliers stretch the range.
    const double typical = (means.head(std::min(n, 1000)) - means[0]).abs().mean();
    const int bits = range < 100 * typical ? 22 : 32;
    pool.highest_key = std::ldexp(1.0, bits) - 1;
    pool.keys_per_unit = range > 1e-12 ? pool.highest_key / range : 0;
    pool.sorted.resize(n);
    const double* response = sample.frame.values(spec_.variable);
    for (int i = 0; i < n; ++i) {
      pool.sorted[i] = keyed(pool.key(means[i]), i);
      pool.values[i] = response[sample.rows[i]];
    }
    sort_by_key(pool.sorted, bits);
    pool.window = std::min(n, 10 + 2 * static_cast<int>(std::sqrt(n)));
    pool.bootstrap = random() | 1;
  }

  // Binary searches, taken in step so that their cache misses overlap.
  static Ints search(const std::vector<Keyed>& sorted, const std::vector<Keyed>& wanted) {
    Ints places(wanted.size(), 0);
    for (int span = length(sorted); span > 1; span -= span / 2) {
      const int half = span / 2;
      for (int i = 0; i < length(wanted); ++i)
        places[i] += half * static_cast<int>(sorted[places[i] + half] < wanted[i]);
    }
    for (int i = 0; i < length(wanted); ++i) places[i] += static_cast<int>(sorted[places[i]] < wanted[i]);
    return places;
  }

  // The nearest donors are a stretch, which starts one further right for each left end that is too far.
  static int among_nearest(const Donors& pool, int place, std::int64_t key, Random& random) {
    const int n = length(pool.sorted);
    const int count = std::min(kDonors, n);
    const int leftmost = std::max(0, place - count);
    int first = leftmost;
    for (int k = leftmost; k < std::min(place, n - count); ++k) {
      first += static_cast<int>(key - key_of(pool.sorted[k]) > key_of(pool.sorted[k + count]) - key);
    }
    return first + random.below(count);
  }

  static int in_window(const Donors& pool, int place, Random& random) {
    const int n = length(pool.sorted);
    return std::clamp(place - pool.window / 2, 0, n - pool.window) + random.below(pool.window);
  }

  // Tied donors are chosen afresh for each gap. Drawn coefficients cannot reorder them, so a long tie is
  // resampled once for all gaps: the approximate Bayesian bootstrap.
  static int among_ties(const Donors& pool, int donor, Random& random) {
    const std::vector<Keyed>& sorted = pool.sorted;
    const std::uint32_t key = key_of(sorted[donor]);
    const auto tied = [&](int other) {
      return other >= 0 && other < length(sorted) && key_of(sorted[other]) == key;
    };
    if (!tied(donor - 1) && !tied(donor + 1)) return donor;
    const auto first = std::lower_bound(sorted.begin(), sorted.begin() + donor, keyed(key, 0));
    const auto count = std::upper_bound(sorted.begin() + donor, sorted.end(), keyed(key, -1)) - first;
    const int start = static_cast<int>(first - sorted.begin());
    const int pick = start + random.below(static_cast<int>(count));
    if (count <= kDonors || pool.bootstrap == 0) return pick;
    return start + static_cast<int>(scramble(pool.bootstrap + pick) % count);
  }

  Donors donors_;
};

}  // namespace

std::unique_ptr<Model> make_pmm(ModelSpec spec) {
  spec.form.lower = -kInfinity;  // a donor's value is within any bounds
  spec.form.upper = kInfinity;
  return std::make_unique<MatchingModel>(std::move(spec));
}

}  // namespace congenial
