#ifndef CONGENIAL_MODELS_REGRESSION_H_
#define CONGENIAL_MODELS_REGRESSION_H_

#include "data/frame.h"
#include "linalg/newton.h"
#include "random/random.h"

namespace congenial {

// The kind of distribution that a variable has, given its predictors.
struct Form {
  std::string method;
  Transform transform;
  bool spread = false;  // the log of the spread is linear in the predictors
  bool shape = false;   // the residuals may be skewed, and heavy or light in the tails
  double lower = -kInfinity;
  double upper = kInfinity;
  Ints squares = {};        // complete variables whose squares are predictors too
  bool calibrated = false;  // its draws are mended by a Calibration

  // Mends rounding error at a limit, and the NaN of a value beyond the reach of the transform.
  Array within_limits(const Array& x) const;
};

struct ModelSpec {
  int variable = kNone;  // the response
  Form form;
  Doubles levels;
  bool whole = false;
  int response_feature = kNone;  // the transformed response, where the frame has it
  Ints columns;                  // the features that get coefficients
  Flags two_valued;              // of each of those
  Vector offset;                 // fixed coefficients of the first linear predictor, one for each feature
  bool prior = true;
  bool exact = false;     // fitted to rounding error, not just well enough to draw from
  bool all_rows = false;  // fitted on filled rows too

  void use(const FeatureSet& set, Ints features);
};

// The rows on which a model is fitted.
struct Sample {
  const Frame& frame;
  Rows rows;
  const double* weights = nullptr;  // indexed as the frame's rows are
  const Matrix* cross = nullptr;    // the rows' cross products, where they are known already
  int size = rows.size();           // observations, where `rows` do not tell
};

// What a model's parameters say about some rows.
struct Linear {
  Table eta;  // one column for each linear predictor
  Vector scalars;

  int size() const { return static_cast<int>(eta.rows()); }
  Linear subset(Rows cells) const { return {gather(eta, cells), scalars}; }
};

// A likelihood in some linear predictors and scalars. Its parameters are the coefficients of each linear
// predictor in turn, and then the scalars. Fitting is Newton's method under a weak prior.
class Regression {
 public:
  Regression(ModelSpec spec, int indices, int scalars);
  virtual ~Regression() = default;

  virtual void fit(const Sample& sample);
  // From the posterior distribution, after fit().
  virtual void draw_parameters(const Sample& sample, Random& random);
  virtual Matrix covariance() const { return newton_.covariance(); }
  virtual const Flags& aliased() const { return newton_.aliased(); }

  // At the current parameters. The gradient and the information may be null.
  virtual double log_likelihood(const Sample& sample, Vector* gradient, Information* information) const = 0;
  // Each row's part of the gradient, without its weight.
  virtual Matrix scores(const Sample& sample) const = 0;

  // The log of the prior density. Adds its derivatives to those that are not null.
  double log_prior(Vector* gradient, Information* information) const;
  void set_prior(const Sample& sample);

  const ModelSpec& spec() const { return spec_; }
  int indices() const { return static_cast<int>(coefficients_.rows()); }
  int predictors() const { return length(spec_.columns); }
  // Where the coefficients of a linear predictor start among the parameters; past the last, the scalars.
  int start_of(int index) const { return index * predictors(); }
  int scalars() const { return length(parameters_) - indices() * predictors(); }
  bool converged() const { return converged_; }
  double maximum() const { return newton_.maximum(); }
  const Vector& estimate() const { return estimate_; }
  const Vector& parameters() const { return parameters_; }
  void set_parameters(const Vector& parameters);
  const Matrix& coefficients() const { return coefficients_; }  // linear predictor by feature
  Linear predict(const Frame& frame, Rows rows) const;

 protected:
  // Where the search begins. The prior for intercepts and scalars is centred there.
  virtual Vector start(const Sample& sample) const;
  Vector take_columns(const double* by_feature) const;
  double average(const Sample& sample, const double* values) const;

  ModelSpec spec_;
  Vector estimate_;

 private:
  double log_posterior(const Sample& sample, const Vector& at, Vector* gradient, Information* information);

  Vector parameters_;
  Matrix coefficients_;
  Newton newton_;
  Matrix prior_precision_;
  Vector prior_mean_;
  bool converged_ = true;
};

}  // namespace congenial

#endif
