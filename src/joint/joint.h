#ifndef CONGENIAL_JOINT_JOINT_H_
#define CONGENIAL_JOINT_JOINT_H_

#include <functional>
#include <unordered_map>

#include "models/forms.h"

namespace congenial {

// A joint distribution under which any pattern of gaps can be integrated out. Given some complete variables,
// it is a chain of conditional models in two parts. The "head" has the variables whose values are
// enumerated, or put on a grid. The "block" has those that are normal, after a fixed transform, and is
// handled in closed form.
struct JointSpec {
  std::vector<Feature> features;  // after the intercept
  std::vector<ModelSpec> head;
  std::vector<ModelSpec> block;
  Vector parameters;  // of each model in turn; empty until fitted
};

enum class Part { kAbsent, kGiven, kModelled };

// Chooses the models. `known` has the form of each variable for which that is settled.
JointSpec specify_joint(const Problem& problem, const std::vector<Part>& parts,
                        const std::vector<std::optional<Form>>& known, Purpose purpose);

// The missing variables of the block in one row, and their covariance given the rest.
struct Pattern {
  Ints members;  // places in the block; the curved ones first
  Ints columns;
  int curved = 0;
  Matrix covariance;
  Matrix root;
};

// The particles that agree up to some variable of the head, to whose model they are all the same.
struct Branches {
  Ints first;     // one particle of each
  Array weights;  // at that particle, the sum of theirs
};

// Each row's completions of the head, with their probabilities given all that is observed in the row. In the
// frame's features, the block's gaps hold their conditional means.
struct Particles {
  Frame frame;
  Ints first;  // each row's first particle, and then the end
  Array weights;
  std::vector<const Pattern*> patterns;  // of each row; good until the next call of condition()
  Ints fork;  // the first variable of the head in which a particle differs from the one before; zero in a new
              // row

  int rows() const { return length(patterns); }
  Branches branches(int head) const;
};

class Joint {
 public:
  Joint(const Program& program, JointSpec spec, int threads = 1);

  const JointSpec& spec() const { return spec_; }
  const FeatureSet& set() const { return set_; }
  int heads() const { return length(spec_.head); }
  std::vector<Cloned<Model>>& models() { return models_; }
  const Matrix& whitener() const { return whitener_; }  // gives the block's standard normal residuals
  int batch_size() const { return heads() == 0 ? kBatch : kBatch / 4; }
  bool has_gap(const Columns& data, int row) const;

  void set_parameters(const Vector& parameters);
  // The variables of the block over which expectations need more than a mean.
  void set_curved(Flags curved);

  Particles condition(const Columns& data, Rows rows, Random* jitter = nullptr);

  // Shares the rows among the threads, each with a copy of this. It calls work(copy, piece, its rows,
  // position of the first) for each piece. The pieces do not depend on the number of threads.
  int pieces(Rows rows) const;
  void for_pieces(Rows rows, const std::function<void(Joint&, int, Rows, int)>& work);

 private:
  void extend(Particles& particles, int head, Random* jitter);
  void forget_patterns();
  void find_patterns(Particles& particles);
  void describe(Pattern& found, const Frame& frame, int row);
  void condition_block(Particles& particles) const;

  JointSpec spec_;
  int threads_;
  FeatureSet set_;
  std::vector<Cloned<Model>> models_;  // the head, then the block
  std::vector<FeatureRoute> moving_;
  Matrix whitener_;
  Matrix precision_;
  Flags curved_;
  std::unordered_map<std::uint64_t, Pattern> patterns_;
  double pattern_bytes_ = 0;
};

// What the expectation step of EM sums over rows.
struct Expectations {
  Matrix cross;
  Vector gradient;                       // of the log posterior of the observed data
  std::vector<Information> information;  // of each model of the head, on the completed data, if asked for
};

Expectations expect_statistics(Joint& joint, const Columns& data, Rows rows, const double* weights,
                               bool information);

// Fits each model to the rows in which its variable is observed, and sets its prior.
Vector first_estimate(Joint& joint, const Columns& data, Rows rows, const double* weights);

// Estimates the parameters by EM. Returns whether it converged.
bool fit_joint(Joint& joint, const Columns& data, Rows rows, const double* weights);

}  // namespace congenial

#endif
